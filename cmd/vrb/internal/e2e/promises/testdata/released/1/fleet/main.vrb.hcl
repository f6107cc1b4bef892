# Every block and attribute of the language, but for the simulator's.
variable "shops" {
  type        = set(string)
  description = "The shops that have a gateway"
}

variable "token" {
  type      = string
  default   = "not-a-real-token"
  sensitive = true
}

locals {
  floors = { parse = "100m", publish = format("%dm", max(20, 50)) }
}

site "shop" {
  for_each  = var.shops
  kind      = "edge"
  latency   = "750us"
  bandwidth = "100Mbps"
}

site "dc" { kind = "cloud" }

link {
  for_each  = site.shop
  between   = [each.value, site.dc]
  latency   = "40ms"
  bandwidth = "50Mbps"
}

node "gw" {
  for_each   = site.shop
  site       = each.value
  cpu        = 2
  reserved   = "200m"
  overcommit = 1.5
  memory     = "1GiB"
  speed      = 0.5
  runtime "docker" { host = "ssh://${each.key}.invalid" }
}

node "vm" {
  site  = site.dc
  cpu   = "8"
  drain = false
  runtime "docker" {
    host      = "tcp://vm.invalid:2376"
    ca_file   = "ca.pem"
    cert_file = "cert.pem"
    key_file  = "key.pem"
  }
}

topology "etl" {
  for_each = var.shops
  priority = 1
  slo {
    latency    = "0.5s"
    percentile = "p99.9"
    budget     = "2%"
  }
  metrics {
    scrape       = ["http://${each.key}.invalid:9101/metrics"]
    latency      = "latency_seconds{stage='publish',job=~'etl.*'}"
    events       = "events_total"
    backlog      = "queued"
    failures     = "failures_total"
    bearer_token = var.token
  }

  source "sensors" {
    node = node.gw[each.key]
    rate = "60000/min"
    size = "1kB"
  }
  operator "decode" {
    from        = [source.sensors]
    worker      = worker.parse
    cost        = "150us"
    selectivity = 0.5
    size_ratio  = 0.4
    window      = 10
    state       = "5MB"
    memory      = "64MiB"
    via         = node.gw[each.key]
  }
  operator "publish" {
    from = [operator.decode]
    cost = "60us"
  }
  sink "store" {
    node = node.vm
    from = [operator.publish]
    via  = node.vm
  }

  dynamic "worker" {
    for_each = local.floors
    iterator = stage
    labels   = [stage.key]
    content {
      nodes          = [node.gw[each.key], node.vm]
      start_on       = node.vm
      service        = "${each.key}/${stage.key}"
      min_cpu        = stage.value
      max_cpu        = 1.5
      warm_up        = "90s"
      migration      = stage.key == "parse" ? "pause-and-resume" : "parallel-track"
      restart        = "3s"
      shared_paths   = ["/mnt/shared"]
      state_paths    = stage.key == "parse" ? ["/var/lib/parse"] : null
      before_move    = ["./drain.sh", stage.key]
      after_move     = ["./announce.sh"]
      failover_after = "5m"
      fence          = ["./fence.sh"]
    }
  }
}

node "cluster" {
  pool = true
  runtime "kubernetes" {
    kubeconfig = "kubeconfig"
    context    = "production"
    lease      = "sizer"
  }
}

node "metal" {
  runtime "kubernetes" { node_name = "rack-1" }
}

topology "clicks" {
  slo { latency = "2s" }
  metrics {
    prometheus      = "https://prometheus.invalid"
    latency_query   = "max(click_latency_p95)"
    rate_query      = "sum(rate(clicks_total[1m]))"
    cadvisor_labels = "cluster='eu'"
    unit            = "ms"
    statistic       = 95
    window          = "1m"
    username        = "vrb"
    password_file   = "password"
    ca_file         = "ca.pem"
  }
  worker "ingest" {
    node            = node.metal
    workload        = "streams/deployment/ingest"
    container       = "app"
    request         = "equal"
    usage_query     = "max(ingest_cpu)"
    throttled_query = "max(ingest_throttled)"
    limit_query     = "max(ingest_limit)"
  }
  worker "tasks" {
    node     = node.cluster
    selector = { namespace = "streams", labels = { app = "clicks" } }
    request  = "usage"
    export {
      kind        = "FlinkDeployment"
      name        = "clicks"
      path        = "spec.taskManager.resource.cpu"
      api_version = "flink.apache.org/v1beta1"
    }
  }
}

qos {
  response_time   = 2
  wan_traffic     = 1
  monetary_cost   = 1
  reconfiguration = 0.5
}

pricing {
  per_million_messages           = 1
  message_size                   = "5kB"
  per_million_connection_minutes = 0.08
  per_gb                         = 0.09
}

quotas {
  algorithm  = "vrebalance"
  levels     = ["500/s", "2000/s"]
  interval   = "30s"
  step       = "50m"
  cut_delay  = "15m"
  min_saving = "10%"
  guard      = false
  on_stop    = "hold"
  retention  = "1d12h"
}

placement {
  algorithm  = "tdts-sarsa"
  iterations = 500
  seed       = 7
  min_gain   = "5%"
  automatic  = true
  cooldown   = "1h"
}
