variable "edge" {}
variable "cloud" {}
variable "container" {}
variable "drain" { default = "" }
variable "migration" { default = "pause-and-resume" }

quotas {
  interval = "1s"
  on_stop  = "hold"
}

node "edge" {
  drain = var.drain == "edge"
  runtime "docker" { host = var.edge }
}

node "cloud" {
  drain = var.drain == "cloud"
  runtime "docker" { host = var.cloud }
}

topology "etl" {
  slo { latency = "200ms" }

  metrics {
    scrape  = ["http://127.0.0.1:9101/metrics", "http://127.0.0.1:9102/metrics"]
    latency = "pipeline_latency_seconds"
    events  = "pipeline_events_total"
  }

  worker "enrich" {
    nodes          = [node.edge, node.cloud]
    container      = var.container
    cpu            = "500m"
    migration      = var.migration
    failover_after = "2s"
    fence          = ["touch", "fenced"]
  }
}
