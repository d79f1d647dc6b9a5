# Gitea's whole stack under the limits of its Compose file. One request in twenty writes.
name: gitea
target:
  compose: compose.yaml
  service: proxy
  port: 8080
  ready: /api/healthz
load:
  rate: 50
  warmup: 5s
  duration: 30s
  values:
    project: 1..5
    issue: 1..400
    note: 1..20
    reaction: [laugh, hooray, confused, heart, rocket, eyes]
  requests:
    - {name: issues, path: '/demo/project{{project}}/issues', headers: &gzip {Accept-Encoding: gzip}, weight: 1}
    - {name: issue, path: '/demo/project{{project}}/issues/{{issue}}', headers: *gzip, weight: 1}
    - {name: explore, path: /explore/repos, headers: *gzip, weight: 2}
    - {name: logo, path: /assets/img/logo.svg, weight: 13}
    - {name: file, path: '/demo/project{{project}}/raw/branch/main/notes/{{note}}.md', check: {contains: Line 40}, weight: 1}
    - name: api-issue
      path: /api/v1/repos/demo/project{{project}}/issues/{{issue}}
      check: {contains: of the build fails}
      weight: 6
    - name: api-comments
      path: /api/v1/repos/demo/project{{project}}/issues/{{issue}}/comments
      check: {contains: Attempt 3}
      weight: 14
    # Comments would grow Gitea's search index, and with it the cost of the same load.
    - name: react
      method: POST
      path: /api/v1/repos/demo/project{{project}}/issues/{{issue}}/reactions
      headers: {Authorization: token 0123456789012345678901234567890123456789}
      body: {content: '{{reaction}}'}
      expect: [200, 201]
      weight: 2
repetitions: 1
goals: [p99 < 250ms]
