node "old" {
  cpu   = "2"
  drain = true
  runtime "simulator" {}
}

node "gw" {
  for_each = ["a", "b"]
  cpu      = "2"
  runtime "simulator" {}
}

topology "etl" {
  slo { latency = "200ms" }

  source "in" {
    node = node.gw["a"]
    rate = "10/s"
  }
  operator "parse" {
    from = [source.in]
    cost = "1ms"
  }
  operator "store" {
    from = [operator.parse]
    cost = "1ms"
  }
  sink "out" {
    node = node.gw["a"]
    from = [operator.store]
  }

  worker "parse" {
    nodes    = [node.old, node.gw["a"]]
    start_on = node.old
    min_cpu  = "200m"
    max_cpu  = "1800m"
  }
  worker "store" {
    node = node.gw["a"]
    cpu  = "500m"
  }
}
