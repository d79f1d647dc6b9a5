<?php

declare(strict_types=1);

$wgSitename = 'Demo';
$wgServer = 'http://localhost:8080';
$wgScriptPath = '';
$wgArticlePath = '/wiki/$1';
$wgSecretKey = 'only-for-this-demo';
$wgDefaultSkin = 'vector';
wfLoadSkin('Vector');

$wgDBtype = 'mysql';
$wgDBserver = 'db';
$wgDBname = 'wiki';
$wgDBuser = 'wiki';
$wgDBpassword = 'wiki';

// The pages are seeded without memcached. They are parsed then, and kept in the database.
$wgMainCacheType = PHP_SAPI === 'cli' ? CACHE_NONE : CACHE_MEMCACHED;
$wgMemCachedServers = ['cache:11211'];
$wgParserCacheType = CACHE_DB;
$wgParserCacheExpireTime = 5 * 365 * 86400;
$wgInvalidateCacheOnLocalSettingsChange = false;
$wgCacheDirectory = '/data/cache';
$wgLocalisationCacheConf['store'] = 'array';
$wgLocalisationCacheConf['manualRecache'] = true;

// All edits come from one address, the proxy compresses, and no request runs queued jobs.
$wgRateLimits = [];
$wgDisableOutputCompression = true;
$wgJobRunRate = 0;
$wgPingback = false;
$wgEnableEmail = false;
