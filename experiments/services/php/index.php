<?php

// Routes the requests that nginx passes on.

declare(strict_types=1);

require __DIR__ . '/shop.php';

header('Content-Type: application/json');
[$status, $body] = Shop\answer($_SERVER['REQUEST_METHOD'], $_SERVER['DOCUMENT_URI']);
http_response_code($status);
echo json_encode($body, JSON_THROW_ON_ERROR);
