package sizetest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
)

const (
	million = 1_000_000
	endless = 1 << 30
)

var kibibyte = strings.Repeat("x", 1<<10)

func fileExcesses() map[string]excess {
	const tooLarge, unwritten = "is larger than 8 MiB", "nothing has opened it for writing"
	large, small := config(once("#"), part{kibibyte, 8 << 10}), config(once("quotas {}"))
	return map[string]excess{
		"file size":           {says: tooLarge, files: large},
		"file size in fmt":    {says: tooLarge, files: large, command: "vrb fmt"},
		"endless fmt input":   {says: tooLarge, command: "vrb fmt - </dev/zero"},
		"endless variables":   {says: tooLarge, files: small, command: "vrb validate -var-file /dev/zero"},
		"endless watch input": {says: tooLarge, command: "ln -s /dev/zero main.vrb.hcl && vrb watch"},
		"unwritten pipe":      {says: unwritten, files: []file{pipe("main.vrb.hcl")}},
		"total size": {
			says:  "at most 32 MiB in all",
			files: []file{holding("a", once("\x00"), part{kibibyte, 7 << 10}), links("a", "§.vrb.hcl", 5)},
		},
		"file count": {says: "at most 20,000 files", files: []file{holding("a"), links("a", "§.vrb.hcl", 20_001)}},
	}
}

func syntaxExcesses() map[string]excess {
	const tooDeep = "at most 200 deep"
	local := func(parts ...part) []file { return config(append([]part{once("locals {\n a = ")}, parts...)...) }
	json := func(parts ...part) []file { return []file{holding("main.vrb.json", parts...)} }
	list := holding("main.vrb.hcl", once(`variable "a" { type = list(any) }`))
	return map[string]excess{
		"blocks":               {says: tooDeep, files: config(part{"a {\n", million / 2})},
		"blocks left open":     {says: tooDeep, files: config(part{"a {\nb = }\n", million / 4})},
		"brackets":             {says: tooDeep, files: local(part{"[", million})},
		"brackets in fmt":      {says: tooDeep, files: local(part{"(", million}), command: "vrb fmt"},
		"templates":            {says: tooDeep, files: local(part{`"${`, million / 2})},
		"template directives":  {says: tooDeep, files: local(once(`"`), part{"%{if true}", million / 8})},
		"unary chain":          {says: tooDeep, files: local(part{"!", million})},
		"unary chain in a for": {says: tooDeep, files: local(once("{for k in [] : k => "), part{"-\n", million / 2})},
		"binary chain":         {says: tooDeep, files: local(part{"1+", million / 2})},
		"conditional chain":    {says: tooDeep, files: local(part{"true?1:", million / 4})},
		"index chain":          {says: tooDeep, files: local(once("a"), part{"[b]", million / 2})},
		"nesting in a flag":    {says: tooDeep, files: []file{list}, command: "vrb validate -var 'a=" + strings.Repeat("[", 100_000) + "'"},
		"nesting in variables": {says: tooDeep, files: []file{list, holding("a.auto.vrbvars", once("a = "), part{"[", million})}},
		"JSON":                 {says: tooDeep, files: json(part{"[", million})},
		"heredoc":              {says: "at most 20,000 lines", files: local(once("<<END\n"), part{"x\n", million}, once("END\n}"))},
		"digits":               {says: "at most 1,000 digits", files: local(part{"9", million})},
		"digits in JSON":       {says: "at most 1,000 digits", files: json(part{"9", million})},
		"mistakes":             {says: "stops after 100 mistakes", files: config(part{"a§ = 1\n", 20_000})},
		"mistakes on one line": {says: "stops after 100 mistakes", files: json(once("{"), part{`"a§": 1,`, 20_000}, once(`"b": 1}`))},
		"range":                {says: "more than 1024 values", files: local(once("range(1e12)\n}"))},
		"chain of locals":      {says: "chain of at most 1,000", files: config(once("locals {\n"), part{"a§ = local.a¶\n", 5000}, once("}"))},
	}
}

func blockExcesses() map[string]excess {
	const keys = `locals { keys = flatten([for a in range(60) : [for b in range(1000) : "k${a}-${b}"]]) }` + "\n"
	members := func(blockType string) []file {
		return config(once(keys + `topology "t" {
  dynamic "` + blockType + `" {
    for_each = local.keys
    iterator = it
    labels   = [it.value]
    content {}
  }
}`))
	}
	return map[string]excess{
		"nodes":     {says: "Too many node blocks", files: config(once(keys + `node "n" { for_each = local.keys }`))},
		"workers":   {says: "at most 50,000 blocks of one type", files: members("worker")},
		"operators": {says: "Too many operator blocks", files: members("operator")},
		"choices of node": {says: "can sum to at most 20,000,000", files: config(
			part{"node \"n§\" { cpu = 4 }\n", 5000}, once("topology \"t\" {\n slo { latency = \"1s\" }\n"), part{"worker \"w§\" {}\n", 4001}, once("}"),
		)},
	}
}

const scrape = "scrape = [\"$URL\"]\nlatency = \"lat_seconds\"\n"

func metricsExcesses() map[string]excess {
	scraping := func(says string, server http.HandlerFunc) excess {
		return excess{says: says, files: measured(scrape), server: server, command: "vrb observe -for 1s"}
	}
	querying := func(says, since string, server http.HandlerFunc) excess {
		return excess{says: says, files: measured("prometheus = \"$URL\"\nlatency_query = \"q\"\nunit = \"s\""), server: server, command: "vrb observe -since " + since}
	}
	comments, matrix := part{"# " + kibibyte + "\n", endless}, once(`{"status":"success","data":{"resultType":"matrix","result":[`)
	endlessFile := func(says, attribute string) excess {
		return excess{says: says, files: measured(scrape + attribute + ` = "/dev/zero"`), server: answering(), command: "vrb observe -for 1s"}
	}
	return map[string]excess{
		"page":             scraping("larger than 64 MiB", answering(comments)),
		"zipped page":      scraping("larger than 64 MiB", zipping(comments)),
		"line":             scraping("line longer than 1 MiB", zipping(part{kibibyte, endless})),
		"names":            scraping("more than 100,000 metric names", answering(part{"a§ 1\n", endless})),
		"samples":          scraping("more than 200,000 samples", answering(part{"lat_seconds 1\n", endless})),
		"labels":           scraping("more than 2,000,000 labels", answering(part{"lat_seconds{" + strings.Repeat(`a="",`, 100) + "} 1\n", endless})),
		"labels of one":    scraping("more than 128 labels", answering(once("lat_seconds{"), part{`a§="",`, 50_000}, once("} 1\n"))),
		"buckets":          scraping("more than 10,000 buckets", answering(part{"lat_seconds_bucket{le=\"§\"} 1\n", 10_001})),
		"token file":       endlessFile("larger than 1 MiB", "bearer_token_file"),
		"TLS file":         endlessFile("larger than 1 MiB", "ca_file"),
		"zipped answer":    querying("larger than 64 MiB", "10s", zipping(matrix, part{strings.Repeat(" ", 1<<10), endless})),
		"series":           querying("more than 100,000 series", "10s", zipping(matrix, part{"{},", million}, once("{}]}}"))),
		"points":           querying("more than 20,000,000 points", "24m", answering(matrix, part{`{"metric":{"a":"§"}},`, 20_000}, once("{}]}}"))),
		"a server's words": querying("xxx…", "10s", answering(once(`{"status":"error","error":"`), part{kibibyte, 1 << 10}, once(`"}`))),
	}
}

func importerExcesses() map[string]excess {
	flux := func(says string, parts ...part) excess {
		return excess{says: says, files: []file{holding("flow.yaml", parts...)}, command: "vrb init -from-flux flow.yaml"}
	}
	flink := func(says string, server http.HandlerFunc) excess {
		return excess{says: says, server: server, command: "vrb init -from-flink $URL"}
	}
	// One answer serves as the list of jobs, the job and the list of TaskManagers.
	const task = `{"metrics":{"write-records-complete":true}}`
	cluster := func(tasks, managers int) http.HandlerFunc {
		return answering(once(`{"jobs":[{"jid":"1","state":"RUNNING"}],"vertices":[`), part{task + ",", tasks - 1}, once(task+`],"taskmanagers":[`), part{"{},", managers - 1}, once("{}]}"))
	}
	return map[string]excess{
		"Flux file":          {says: "larger than 1 MiB", command: "vrb init -from-flux /dev/zero"},
		"Flux pipe":          {says: "nothing has opened it", files: []file{pipe("flow.yaml")}, command: "vrb init -from-flux flow.yaml"},
		"Flux nesting":       flux("nests more than 64 deep", part{"[", 5000}, part{"]", 5000}),
		"Flux aliases":       flux("more than 50000 values", once("a0: &a0 [x]\n"), part{"a¶: &a¶ [*a§, *a§]\n", 25}),
		"Flux includes":      flux("more than 32 includes", once("includes:\n"), part{"- {file: flow.yaml}\n", 33}),
		"Flux bolts":         flux("more than 500 spouts and bolts", once("bolts:\n"), part{"- {id: b§}\n", 501}),
		"Flux streams":       flux("or 5000 streams", once("streams:\n"), part{"- {}\n", 5001}),
		"Flink reply":        flink("larger than 16 MiB", zipping(part{kibibyte, endless})),
		"Flink values":       flink("more than 1,000,000 values", answering(once(`{"jobs":[`), part{"{},", 5 * million}, once("{}]}"))),
		"Flink tasks":        flink("init takes from 1 to 500", cluster(501, 1)),
		"Flink TaskManagers": flink("init takes at most 10000", cluster(1, 10_001)),
	}
}

func tableExcesses() map[string]excess {
	const header = "time,topology,worker,cpu_limit_m,cpu_usage_m,throttled_ratio,rate_per_s,latency_ms\n"
	importing := func(says, flags string, parts ...part) excess {
		return excess{says: says, files: append(measured(`latency_log = "log"`), holding("a.csv", parts...)), command: "vrb observations import a.csv " + flags}
	}
	piping := func(says, source string) excess {
		return excess{says: says, files: measured(`latency_log = "log"`), command: source + " | vrb observations import -"}
	}
	crowd := config(once("node \"gw\" { cpu = 4 }\ntopology \"t\" {\n"+slo), part{"worker \"w§\" {}\n", 2000}, once("}"))
	graph := config(once(`
node "gw" { cpu = 4 }
topology "t" {
  ` + slo + `
  source "in" { rate = "1/s" }
  operator "parse" {
    from = [source.in]
    cost = "1ms"
  }
  sink "out" { from = [operator.parse] }
}`))
	return map[string]excess{
		"CSV size":    piping("more than 256 MiB", "yes "+kibibyte),
		"CSV lines":   piping("more than 5,000,000 lines", "yes 1"),
		"CSV line":    piping("longer than 1 MiB", "yes | tr -d '\\n'"),
		"CSV cell":    importing("longer than 16 KiB", "", once(header), part{kibibyte, 17}, once(",,,,,,,\n")),
		"CSV columns": importing("more than 16,384 columns", "", once(header), part{"1,", 17_000}),
		"CSV series":  importing("more than 16,384 series", "-rate s1", once("Series,Time,Value\n"), part{"s§,2026-01-01T00:00:00Z,1\n", 17_000}),
		"CSV titles":  importing("there is no header", "", part{"a title\n", 110}, once(header)),
		"CSV values": {
			says: "more than 10,000,000 values", command: "vrb observations import a.csv -rate events -limit 500m",
			files: append(crowd, holding("a.csv", once("Time,events\n"), minutes(5001))),
		},
		"endless trace": {says: "not a regular file", files: graph, command: "vrb simulate -load /dev/zero"},
		"trace line":    {says: "longer than 1 MiB", files: append(graph, holding("a.csv", part{kibibyte, 2 << 10})), command: "vrb simulate -load a.csv"},
		"log line":      {says: "more than 4096 bytes", files: measured(`latency_log = "log"`), command: whileObserving("printf '%5000s\\n' 1 >>log")},
		"log growth":    {says: "grew by more than 1 GiB", files: measured(`latency_log = "log"`), command: whileObserving("truncate -s +2G log")},
	}
}

// minutes are the rows of a panel with one series.
func minutes(count int) part {
	var rows strings.Builder
	for i := range count {
		fmt.Fprintf(&rows, "%d,1\n", 1_767_225_600+60*i)
	}
	return once(rows.String())
}

// whileObserving repeats a command, since a log is read from where it ends at the start.
func whileObserving(command string) string {
	return ": >log; (while [ ! -e done ]; do " + command + "; sleep 0.2; done) & vrb observe -for 3s; code=$?; : >done; exit $code"
}

func planExcesses() map[string]excess {
	const tooLarge = "a saved plan may take 128 MiB, and list 250000 workers"
	body := `{"resource_changes":[` + strings.Repeat("{},", 250_000) + "{}]}"
	crowded := fmt.Sprintf(`{"vrb_saved_plan":1,"id":"a","created":"2026-01-01T00:00:00Z","configuration_digest":"a","plan_checksum":"sha256:%x","plan":%s}`,
		sha256.Sum256([]byte(body)), body)
	return map[string]excess{
		"plan pipe":    {says: "nothing has opened it", files: []file{pipe("p")}, command: "vrb show p"},
		"plan size":    {says: tooLarge, files: []file{holding("p", once(`{"vrb_saved_plan":1`))}, command: "truncate -s 10G p && vrb show p"},
		"plan workers": {says: tooLarge, files: []file{holding("p", once(crowded))}, command: "vrb show p"},
	}
}
