name: search
target: {burn: 500us, threads: 2}
load: {rate: 300, duration: 3s, warmup: 2s}
goals: [p90 < 40ms]
search: {for: cpus, from: 0.1, to: 1, precision: 30%, budget: 3m}
