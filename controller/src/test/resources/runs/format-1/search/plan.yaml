name: search
target: {command: node slow.js}
load: {rate: 300, duration: 3s, warmup: 2s, timeout: 3s}
goals: [p90 < 800ms]
search: {for: cpus, from: 0.03, to: 0.5, precision: 50%, budget: 4m}
