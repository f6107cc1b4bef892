variable "key" { default = "a" }

site "shop" {
  for_each = [var.key]
  kind     = "edge"
}
site "dc" { kind = "cloud" }
site "unused" { kind = "edge" }

link {
  between   = [site.shop[var.key], site.dc]
  latency   = "40ms"
  bandwidth = "10Mbps"
}

node "gw" {
  for_each = site.shop
  site     = each.value
  cpu      = 2
}
node "vm" {
  site  = site.dc
  cpu   = 8
  drain = true
}
node "spare" { cpu = 1 }

topology "etl" {
  slo { latency = "1s" }
  source "in" {
    node = node.gw[var.key]
    rate = "1/s"
  }
  operator "parse" {
    from = [source.in]
    cost = "1ms"
  }
  operator "count" {
    from   = [operator.parse]
    cost   = "1ms"
    worker = worker.parse
  }
  sink "end" {
    node = node.vm
    via  = node.vm
    from = [operator.count]
  }
}

topology "logs" {
  slo { latency = "1s" }
  worker "ship" { node = node.spare }
  worker "lost" {}
}
