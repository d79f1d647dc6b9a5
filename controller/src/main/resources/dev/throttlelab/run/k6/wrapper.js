// Runs the user's script with other timing. K6Wrapper puts `script` and `plan` before this text, and the exports after it.
import { Counter } from 'k6/metrics';

const begun = new Counter('throttlelab_begun');
const threw = new Counter('throttlelab_threw');
const own = script.options || {};

// What k6 makes of options that have neither scenarios nor stages, nor a duration alone.
const shorthand = own.iterations
  ? { executor: 'shared-iterations', vus: own.vus, iterations: own.iterations, maxDuration: own.duration }
  : { executor: 'per-vu-iterations' };

const scenarios = {};
for (const [name, timing] of Object.entries(plan)) {
  const written = own.scenarios ? own.scenarios[name] : name === 'default' && shorthand;
  const { rate, duration, vus, iterations, maxDuration, ...kept } = written || {};
  scenarios[name] = timing.stages ? { ...kept, ...timing } : { ...written, ...timing };
}

export const options = {
  ...own,
  vus: undefined,
  duration: undefined,
  iterations: undefined,
  stages: undefined,
  scenarios,
  // One that aborts would cut the window short.
  thresholds: {},
  systemTags: ['name', 'method', 'status', 'error_code', 'expected_response', 'scenario', 'group', 'ip', 'vu'],
};

export const setup = script.setup || (() => {});
export const teardown = script.teardown || (() => {});
export const handleSummary = () => ({});
export const throttlelabTick = () => {};

// k6 records neither an iteration that it cuts off, nor that one threw.
function marked(iteration) {
  return (data) => {
    begun.add(1);
    let returned = false;
    try {
      const result = iteration(data);
      returned = true;
      return result instanceof Promise
        ? result.catch((error) => {
            threw.add(1);
            throw error;
          })
        : result;
    } finally {
      if (!returned) {
        threw.add(1);
      }
    }
  };
}
