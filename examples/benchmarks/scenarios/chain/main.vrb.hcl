# A chain of workers on one simulated node. Each .vrbvars file beside this one
# makes a scenario of it, and vrb runs them as they are:
#
#   vrb watch -for 4h -var-file=daily.vrbvars -var seed=3

locals {
  # Each chain's peak rate, what an event costs in each of its workers, and the
  # millicores that this comes to.
  tuning_chains = [
    { rate = "1667/s", costs = ["180us", "240us", "130us"], demand = 917 },
    { rate = "600/s", costs = ["700us", "300us", "500us", "250us"], demand = 1050 },
    { rate = "1000/s", costs = ["200us", "350us", "150us", "450us", "250us"], demand = 1400 },
    { rate = "2500/s", costs = ["80us", "220us", "120us"], demand = 1050 },
    { rate = "800/s", costs = ["250us", "550us", "200us", "400us"], demand = 1120 },
  ]
  # The planner is not tuned on these.
  reporting_chains = [
    { rate = "1000/s", costs = ["420us", "260us", "350us"], demand = 1030 },
    { rate = "700/s", costs = ["300us", "650us", "220us", "480us"], demand = 1155 },
    { rate = "900/s", costs = ["380us", "170us", "300us", "240us", "500us"], demand = 1431 },
    { rate = "2000/s", costs = ["250us", "110us", "160us"], demand = 1040 },
    { rate = "1300/s", costs = ["150us", "200us", "330us", "270us"], demand = 1235 },
  ]
  # These decide which of its rules stay.
  ablation_chains = [
    { rate = "1200/s", costs = ["310us", "140us", "390us"], demand = 1008 },
    { rate = "650/s", costs = ["520us", "280us", "610us", "330us"], demand = 1131 },
    { rate = "850/s", costs = ["220us", "470us", "310us", "180us", "400us"], demand = 1343 },
    { rate = "1800/s", costs = ["120us", "170us", "290us"], demand = 1044 },
    { rate = "1100/s", costs = ["360us", "160us", "230us", "300us"], demand = 1155 },
  ]
  chain   = element(var.seed > 200 ? local.ablation_chains : var.seed > 100 ? local.reporting_chains : local.tuning_chains, var.seed - 1)
  workers = [for i, cost in local.chain.costs : "w${i + 1}"]
}

node "sim" {
  cpu = var.small_node ? "${ceil(local.chain.demand * 1.1)}m" : "8"
  runtime "simulator" { seed = var.seed }
}

quotas {
  guard   = var.guard
  on_stop = "hold"
}

topology "chain" {
  slo { latency = var.slo }

  simulation {
    delay = var.delay

    dynamic "load" {
      for_each = var.load == "daily" ? [1] : []
      labels   = ["daily"]
      content {
        period = "4h" # a whole day within the run
        low    = 0.4
      }
    }

    dynamic "load" {
      for_each = var.load == "steps" ? [1] : []
      labels   = ["steps"]
      content {
        period  = "1h"
        factors = var.factors
      }
    }

    dynamic "load" {
      for_each = var.trace != "" ? [1] : []
      labels   = ["trace"]
      content {
        file            = var.trace
        period          = var.trace_period
        peak_percentile = 99
        clip            = 2
        interpolate     = true
      }
    }
  }

  source "in" { rate = local.chain.rate }

  dynamic "operator" {
    for_each = local.chain.costs
    iterator = cost
    labels   = [local.workers[cost.key]]
    content {
      from = [cost.key == 0 ? source.in : operator["w${cost.key}"]]
      cost = cost.value
    }
  }

  sink "out" { from = [operator["w${length(local.workers)}"]] }

  # One event in a hundred leaves by this branch, too few to decide a p95.
  dynamic "operator" {
    for_each = var.side_branch ? [1] : []
    iterator = branch
    labels   = ["audit"]
    content {
      from        = [operator["w1"]]
      cost        = "300us"
      selectivity = 0.01
    }
  }

  dynamic "sink" {
    for_each = var.side_branch ? [1] : []
    labels   = ["archive"]
    content { from = [operator["audit"]] }
  }

  dynamic "worker" {
    for_each = local.workers
    iterator = name
    labels   = [name.value]
    content {
      node = node.sim
      simulation {
        start_cpu   = var.start_cpu
        pause       = name.value == var.pausing_worker ? "120ms" : "5ms"
        pause_every = name.value == var.pausing_worker ? "15s" : "2s"

        cost_shift    = var.cost_shift
        cost_shift_at = "2h"
      }
    }
  }
}
