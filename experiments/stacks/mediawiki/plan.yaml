# MediaWiki's whole stack under the limits of its Compose file. One request in fifty is an edit.
name: mediawiki
target:
  compose: compose.yaml
  service: proxy
  port: 8080
  ready: /wiki/Topic_1
load:
  rate: 40
  warmup: 5s
  duration: 30s
  values:
    page: 1..300
  setup:    # PHP compiles the code of each kind of request once, before the load
    - {path: '/load.php?modules=skins.vector.styles.legacy&only=styles&skin=vector'}
    - {path: '/api.php?action=opensearch&search=Topic'}
    - {path: /wiki/Topic_2}
    - method: POST
      path: /api.php?action=edit&format=json
      headers: {Content-Type: application/x-www-form-urlencoded}
      body: title=Topic_1&appendtext=+Checked.&token=%2B%5C
  requests:
    - {name: page, path: '/wiki/Topic_{{page}}', headers: &gzip {Accept-Encoding: gzip}, weight: 9}
    - {name: styles, path: '/load.php?modules=skins.vector.styles.legacy&only=styles&skin=vector', headers: *gzip, weight: 5}
    - {name: image, path: /resources/assets/poweredby_mediawiki_88x31.png, weight: 25}
    - name: suggest
      path: /api.php?action=opensearch&search=Topic+{{page}}
      check: {contains: wiki/Topic_}
      weight: 10
    - name: edit
      method: POST
      path: /api.php?action=edit&format=json
      headers: {Content-Type: application/x-www-form-urlencoded}
      body: title=Topic_{{page}}&appendtext=+Checked.&token=%2B%5C
      check: {json: {/edit/result: Success}}
      weight: 1
repetitions: 1
goals: [p99 < 250ms]
