variable "pipelines" { type = map(number) } # the prefix of its containers' names => its first port
variable "interval" { default = "1m" }

quotas {
  interval = var.interval
  on_stop  = "hold"
}

node "gw" {
  overcommit = 2
  runtime "docker" {}
}

topology "etl" {
  for_each = var.pipelines

  slo { latency = "200ms" }

  metrics {
    scrape   = [for offset in [1, 2] : "http://127.0.0.1:${each.value + offset}/metrics"]
    latency  = "pipeline_latency_seconds"
    events   = "pipeline_events_total"
    backlog  = "pipeline_backlog_events"
    failures = "pipeline_failures_total"
  }

  dynamic "worker" {
    for_each = ["nats", "load", "parse", "enrich", "publish"]
    labels   = [worker.value]
    content {
      node      = node.gw
      container = "${each.key}-${worker.value}"
      warm_up   = "5s"
    }
  }
}
