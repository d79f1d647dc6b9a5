// A small shop on node:http. It needs no packages. Its catalogue is in memory, so the collector has a live heap to mark.
'use strict';

const crypto = require('crypto');
const fs = require('fs');
const http = require('http');
const { promisify } = require('util');

const PAGE_ITEMS = 100;
const SEARCHED_ITEMS = 5000;
const HASH_ROUNDS = 20000;
const CACHED_PAGES = 12000;
const PAGE_BYTES = 4096;
const SWEEP_EVERY_MS = 2030;
// Five rounds add about 5% to the plan's average request. The first costs the most.
const AUDIT_ROUNDS_PER_PERCENT = 1;

/** @typedef {{id: number, name: string, description: string, cents: number}} Item */
/** @typedef {[status: number, body: unknown]} Reply */

const pbkdf2 = promisify(crypto.pbkdf2);
const extraPercent = numberSetting('EXTRA_WORK_PERCENT');
const auditRounds = Math.round(numberSetting('AUDIT_PERCENT') * AUDIT_ROUNDS_PER_PERCENT);

/** @type {Item[]} */
const catalogue = fs.readFileSync('../../../.services/node/catalogue.jsonl', 'utf8')
  .trim().split('\n').map((line) => JSON.parse(line));

/** @param {string} name */
function numberSetting(name) {
  const value = Number(process.env[name] || 0);
  if (Number.isNaN(value)) throw new Error(`${name} must be a number`);
  return value;
}

/**
 * An amount of work with EXTRA_WORK_PERCENT added.
 * @param {number} amount
 */
function scaled(amount) {
  return Math.round(amount * (1 + extraPercent / 100));
}

/**
 * A run of items, which wraps around at the catalogue's end.
 * @param {number} first
 * @param {number} count
 */
function items(first, count) {
  return Array.from({ length: count }, (_, i) => catalogue[(first + i) % catalogue.length]);
}

/**
 * @param {number} id
 * @returns {Reply}
 */
function page(id) {
  return id < catalogue.length ? [200, items(id, scaled(PAGE_ITEMS))] : [404, 'no such item'];
}

/**
 * @param {string} query
 * @returns {Reply}
 */
function search(query) {
  const matches = items(0, scaled(SEARCHED_ITEMS))
    .map((item) => ({ item, score: item.description.toLowerCase().split(' ').filter((word) => word === query).length }))
    .filter((match) => match.score > 0);
  return [200, matches.sort((a, b) => b.score - a.score).slice(0, 20)];
}

/**
 * @param {http.IncomingMessage} request
 * @returns {Promise<Reply>}
 */
async function login(request) {
  let body = '';
  for await (const chunk of request) body += chunk;
  const { user, password } = JSON.parse(body);
  if (!user || !password) return [400, 'the body must be JSON with a user and a password'];
  const key = await pbkdf2(password, user, scaled(HASH_ROUNDS), 32, 'sha256');
  return [200, { token: key.toString('hex') }];
}

/**
 * @param {http.IncomingMessage} request
 * @returns {Promise<Reply>}
 */
async function route(request) {
  const url = new URL(request.url || '/', 'http://shop');
  const item = /^\/items\/(\d+)$/.exec(url.pathname);
  if (item) return page(Number(item[1]));
  if (url.pathname === '/search') return search((url.searchParams.get('q') || '').toLowerCase());
  if (url.pathname === '/login') return login(request);
  return url.pathname === '/health' ? [200, 'ok'] : [404, 'no such page'];
}

/**
 * Stamps the answer with a digest of its request.
 * @param {http.IncomingMessage} request
 * @param {http.ServerResponse} response
 */
function auditRequest(request, response) {
  let digest = Buffer.from(`${request.method} ${request.url}`);
  for (let round = 0; round < auditRounds; round++) {
    digest = crypto.createHash('sha256').update(digest).digest();
  }
  response.setHeader('Audit', digest.toString('hex'));
}

/** @param {Buffer} bytes */
function checksum(bytes) {
  let sum = 0x811c9dc5 | 0;
  for (let i = 0; i < bytes.length; i++) sum = Math.imul(sum ^ bytes[i], 0x01000193);
  return sum;
}

/**
 * Drops the pages that no longer match their checksums.
 * @param {Map<Buffer, number>} cache
 */
function sweepCache(cache) {
  for (const [bytes, sum] of cache) {
    if (checksum(bytes) !== sum) cache.delete(bytes);
  }
}

if (numberSetting('CACHE_SWEEP')) {
  const pages = Array.from({ length: CACHED_PAGES }, (_, id) => Buffer.alloc(PAGE_BYTES, id));
  const cache = new Map(pages.map((bytes) => [bytes, checksum(bytes)]));
  setInterval(() => sweepCache(cache), SWEEP_EVERY_MS);
}

http.createServer(async (request, response) => {
  if (auditRounds > 0) auditRequest(request, response);
  const [status, body] = await route(request).catch((error) => /** @type {Reply} */ ([400, error.message]));
  response.writeHead(status, { 'Content-Type': 'application/json' });
  response.end(JSON.stringify(body));
}).listen(Number(process.env.PORT || 8080), process.env.LISTEN_ADDRESS || '127.0.0.1');
