// The shop's traffic as a k6 script. It runs by itself too: k6 run -e BASE_URL=http://127.0.0.1:8080 shop.k6.js
import http from 'k6/http';

export const options = {
  scenarios: {
    shoppers: { executor: 'constant-arrival-rate', rate: 31, duration: '20s', preAllocatedVUs: 100 },
  },
};

export function setup() {
  return http.post(`${__ENV.BASE_URL}/login`, JSON.stringify({ password: 'demo' })).json('token');
}

export default function (token) {
  const found = http.get(`${__ENV.BASE_URL}/search?q=a`, { tags: { name: 'search' } }).json();
  for (const item of found.slice(0, 3)) {
    http.get(`${__ENV.BASE_URL}/items/${item.id}`, {
      headers: { Authorization: `Bearer ${token}` },
      tags: { name: 'item' },
    });
  }
}
