# A simulated factory that sends every raw reading to the cloud, and every alarm
# back. vrb finds which workers should move to the factory's small gateways.
site "factory" { kind = "edge" }
site "region" { kind = "cloud" }

link {
  between   = [site.factory, site.region]
  latency   = "40ms"
  bandwidth = "50Mbps"
}

node "gw" {
  for_each = ["a", "b"]
  site     = site.factory
  cpu      = "1"
  memory   = "1GiB"
  speed    = 0.5 # the same work takes twice the CPU here
  runtime "simulator" {}
}

node "vm" {
  site = site.region
  cpu  = "8"
  runtime "simulator" {}
}

# What a placement is judged by. The weights are scaled to sum to 1.
qos {
  response_time   = 0.4
  wan_traffic     = 0.2
  monetary_cost   = 0.2
  reconfiguration = 0.2 # the downtime of the moves
}

pricing { preset = "aws-iot-core" }

# This load never changes. A real one needs the default: a week's record before any cut.
quotas { horizon = "15m" }

topology "plant" {
  slo { latency = "500ms" }

  source "sensors" {
    node = node.gw["a"]
    rate = "1000/s"
    size = "1kB"
  }

  operator "parse" {
    from       = [source.sensors]
    cost       = "150us" # CPU time for each event, at speed 1
    size_ratio = 0.4
  }

  operator "filter" {
    from        = [operator.parse]
    cost        = "60us"
    selectivity = 0.1 # one reading in ten is worth keeping
  }

  operator "detect" {
    from        = [operator.filter]
    cost        = "800us"
    selectivity = 0.05
    state       = "5MB" # a move must carry this over the link
  }

  # Its model is too large for a gateway.
  operator "forecast" {
    from   = [operator.filter]
    cost   = "5ms"
    memory = "4GiB"
  }

  sink "siren" {
    node = node.gw["a"]
    from = [operator.detect]
  }

  sink "warehouse" {
    node = node.vm
    from = [operator.forecast]
  }

  # Each worker starts in the cloud. Without nodes it would stay there.
  dynamic "worker" {
    for_each = ["parse", "filter", "detect", "forecast"]
    labels   = [worker.value]
    content {
      nodes    = [node.gw["a"], node.gw["b"], node.vm]
      start_on = node.vm
    }
  }
}
