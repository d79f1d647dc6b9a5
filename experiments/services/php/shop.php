<?php

// A small shop in plain PHP. Nothing outlives a request, so each one reads its items from the catalogue's file.

declare(strict_types=1);

namespace Shop;

const CATALOGUE = __DIR__ . '/../../../.services/php/catalogue.jsonl';
const LINE_BYTES = 256;
const PAGE_ITEMS = 100;
const SEARCHED_ITEMS = 3000;
const HASH_ROUNDS = 6000;

/** @return array{int, mixed} the status and the body */
function answer(string $method, string $path): array
{
    return match (true) {
        $path === '/health' => [200, 'ok'],
        preg_match('#^/items/(\d{1,9})$#', $path, $id) === 1 => page((int) $id[1]),
        $path === '/search' => search(strtolower((string) filter_input(INPUT_GET, 'q'))),
        $path === '/login' && $method === 'POST' => login(json_decode(file_get_contents('php://input'), true)),
        default => [404, 'no such page'],
    };
}

/** @return \Generator<array{id: int, name: string, description: string, cents: int}> */
function items(int $first, int $count): \Generator
{
    $file = fopen(CATALOGUE, 'r');
    fseek($file, $first * LINE_BYTES);
    while ($count-- > 0 && ($line = fgets($file)) !== false) {
        yield json_decode($line, true, flags: JSON_THROW_ON_ERROR);
    }
}

/** @return array{int, mixed} */
function page(int $first): array
{
    $items = iterator_to_array(items($first, PAGE_ITEMS));
    return $items ? [200, $items] : [404, 'no such item'];
}

/** @return array{int, mixed} */
function search(string $query): array
{
    $matches = [];
    foreach (items(0, SEARCHED_ITEMS) as $item) {
        $score = count(array_keys(explode(' ', strtolower($item['description'])), $query, true));
        if ($score > 0) {
            $matches[] = ['item' => $item, 'score' => $score];
        }
    }
    usort($matches, fn (array $a, array $b): int => $b['score'] <=> $a['score']);
    return [200, array_slice($matches, 0, 20)];
}

/** @return array{int, mixed} */
function login(mixed $credentials): array
{
    if (!is_string($credentials['user'] ?? null) || !is_string($credentials['password'] ?? null)) {
        return [400, 'the body must be JSON with a user and a password'];
    }
    return [200, ['token' => hash_pbkdf2('sha256', $credentials['password'], $credentials['user'], HASH_ROUNDS)]];
}
