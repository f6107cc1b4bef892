variable "token" {
  type      = string
  sensitive = true
  default   = "s3cret"
}

variable "stages" {
  description = "CPU time per event"
  type        = map(string)
  default     = { parse = "200us", join = "0.5ms" }
}

locals { url = "http://${local.host}/metrics" }

locals { host = "127.0.0.1:9101" }

quotas {
  algorithm  = "bo"
  interval   = "30s"
  step       = "20m"
  cut_delay  = "15m"
  min_saving = "10%"
  guard      = false
  on_stop    = "hold"
  retention  = "1d12h"
  levels     = ["100/s", "250/s"]
}

node "gw" {
  cpu        = 4
  reserved   = "200m"
  overcommit = 1.5
  speed      = 0.5
  runtime "docker" {
    host      = "tcp://127.0.0.1:2376"
    ca_file   = "tls/ca.pem"
    cert_file = "tls/cert.pem"
    key_file  = "tls/key.pem"
  }
}

node "edge" {
  for_each = { a = 1, b = "1500m" }
  cpu      = each.value
}

topology "etl" {
  priority = 2
  slo {
    latency    = "200ms"
    percentile = 99
    budget     = "0.5%"
  }
  metrics {
    scrape       = [local.url]
    latency      = "lag{stage=\"publish\"}"
    events       = "events_total"
    backlog      = "queued"
    failures     = "failures_total"
    unit         = "ms"
    statistic    = "p99"
    window       = "5m"
    bearer_token = var.token
  }
  source "in" {
    node = node.gw
    rate = "6000/min"
    size = "5kB"
  }
  dynamic "operator" {
    for_each = var.stages
    iterator = stage
    labels   = [stage.key]
    content {
      from        = stage.key == "parse" ? [source.in] : [source.in, operator.parse]
      cost        = stage.value
      selectivity = 0.5
      window      = 10
      worker      = worker.main
    }
  }
  sink "out" {
    node = node.edge["a"]
    from = [operator.join]
  }
  worker "main" {
    node    = node.gw
    service = "etl/main"
    cpu     = 0.4
    min_cpu = "100m"
    max_cpu = 2
    warm_up = "30s"
    simulation {
      start_cpu    = 0
      overhead     = "20m"
      pause        = "50ms"
      pause_every  = "10s"
      warm_up      = "5s"
      warm_up_cost = 3
    }
  }
  simulation {
    batch = 5
    delay = "20ms"
    drift = "1%"
    load "trace" { file = "load.csv" }
  }
}

topology "cam" {
  for_each = node.edge
  slo { latency = "1s" }
  worker "detect" { node = each.value }
}
