# Gitea's stack under a user's journey: log in by the form, open an issue, and read it back.
name: gitea-journey
target:
  compose: compose.yaml
  service: proxy
  port: 8080
  ready: /api/healthz
load:
  rate: 2
  duration: 60s
  values:
    project: 1..5
    build: 1..1000000
  journeys:
    - name: report
      steps:
        - name: login-form
          path: /user/login
          capture: &csrf
            csrf: {pattern: 'name="_csrf" value="(.+?)"'}
        - think: 500ms
        - name: login
          method: POST
          path: /user/login
          headers: &form {Content-Type: application/x-www-form-urlencoded}
          body: {_csrf: '{{csrf}}', user_name: demo, password: demo-password}
          expect: 303 # A wrong password gets the form again, with status 200.
        - name: issue-form
          path: /demo/project{{project}}/issues/new
          capture: *csrf
        - think: 1s
        - name: open
          method: POST
          path: /demo/project{{project}}/issues/new
          headers: *form
          body: {_csrf: '{{csrf}}', title: 'Build {{build}} fails', content: It stops with exit 1.}
          capture: {issue: /redirect}
        - name: read
          path: '{{issue}}'
          check: {contains: 'Build {{build}} fails'}
repetitions: 1
goals: [errors < 1%, 'read: p99 < 500ms', 'report: p99 < 2s']
