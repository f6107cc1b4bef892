package draft

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/vrebalance/vrb/lang"
)

// Metrics say where latency and load are read.
type Metrics struct {
	URLs       []string
	Attributes []Attribute // of the metrics block, besides scrape
	SLO        []Attribute // that they call for, besides latency
}

var metricsToFillIn = block{comments: []string{
	"With no latency to read, vrb sizes the workers cautiously and cannot check the SLO. Fill this in:",
	"metrics {",
	`  scrape  = ["http://127.0.0.1:9101/metrics"]`,
	`  latency = "pipeline_latency_seconds" # a histogram or a summary, end to end`,
	"}",
}}

// SetMetrics adds a metrics block. A URL's credentials are not written,
// since the file is meant for a repository: a variable stands for that URL.
func (d *Draft) SetMetrics(m Metrics) {
	var urls []hclwrite.Tokens
	for i, raw := range m.URLs {
		urls = append(urls, d.scrapeURL(i+1, raw))
	}
	scrape := Attribute{name: "scrape", value: hclwrite.TokensForTuple(urls)}
	d.metrics, d.slo = slices.Concat([]Attribute{scrape}, m.Attributes), m.SLO
}

func (d *Draft) scrapeURL(number int, raw string) hclwrite.Tokens {
	address, err := url.Parse(raw)
	if err != nil {
		address = &url.URL{}
	}
	inPath := lang.SecretsInPath(address.EscapedPath())
	if err == nil && address.User == nil && address.RawQuery == "" && len(inPath) == 0 {
		return hclwrite.TokensForValue(cty.StringVal(raw))
	}
	public := url.URL{Scheme: address.Scheme, Host: address.Host}
	if len(inPath) == 0 {
		public.Path = address.Path
	}
	name := fmt.Sprint("metrics_url_", number)
	d.Warnf("Metrics URL %d is written without the parts that may be credentials. Set VRB_VAR_%s to the whole URL.", number, name)
	d.variables = append(d.variables, block{
		kind: "variable", label: name, attributes: []Attribute{Text("default", public.String()), Flag("sensitive")},
	})
	return reference("var", name)
}
