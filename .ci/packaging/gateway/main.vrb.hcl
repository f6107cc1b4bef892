# One worker of each kind that a gateway can have.
node "host" {
  runtime "cgroup" {}
}

node "engine" {
  runtime "docker" {}
}

# Within the test, watch makes only the pass that it starts with.
quotas {
  interval = "1h"
  horizon  = "20h" # all that the test records
  guard    = false
}

topology "etl" {
  slo { latency = "200ms" }
  metrics { latency_log = "/var/log/etl/latency.log" }

  worker "unit" {
    node    = node.host
    unit    = "parse.service"
    warm_up = "0s"
  }

  worker "cgroup" {
    node    = node.host
    cgroup  = "/enrich"
    warm_up = "0s"
  }

  worker "container" {
    node      = node.engine
    container = "publish"
    warm_up   = "0s"
  }
}
