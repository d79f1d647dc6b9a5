name: interrupted-search
target: {burn: 100us, threads: 2, neighbor: {nice: 10}} # The neighbor uses up the quota, so the limit sets the tail.
limits: {period: 1s}
load: {rate: 300, duration: 3s, warmup: 2s}
goals: [p90 < 900ms]
search: {for: cpus, from: 0.2, to: 0.4, precision: 30%, budget: 4m}
