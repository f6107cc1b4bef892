node "gw" { cpu = "2" }

topology "etl" {
  slo { latency = "200ms" }

  worker "parse" {}
  worker "enrich" {}
  worker "publish" {}
}
