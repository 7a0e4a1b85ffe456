# Example Prometheus rules. docs/monitoring.md describes the metrics; `sitecast status` says what to do.
# Every server reports the same store, so its gauges are taken with max, and the servers' own counters with sum.
groups:
  - name: sitecast
    rules:
      - alert: SitecastDown
        expr: max(up{job="sitecast"}) == 0 or absent(up{job="sitecast"})
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No sitecast server answers.}
      - alert: SitecastStoreDown
        expr: sitecast_store_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot use its database, and serves only cached forecasts."}
      - alert: SitecastCriticalFinding
        expr: max by (code) (sitecast_findings{level="critical"}) > 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} case(s) of {{ $labels.code }}. Run `sitecast status`."}
      - alert: SitecastFinding
        expr: max by (code) (sitecast_findings{level="warning", code!="jobs_failing"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} case(s) of {{ $labels.code }}. Run `sitecast status`."}
      - alert: SitecastRequestsFailing
        expr: sum(rate(sitecast_requests_total{status=~"5.."}[5m])) / sum(rate(sitecast_requests_total[5m])) > 0.02
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "{{ $value | humanizePercentage }} of the requests fail."}
      - alert: SitecastReadsSlow
        expr: >
          histogram_quantile(0.99, sum by (le) (
            rate(sitecast_request_duration_seconds_bucket{route="/forecast/{site}"}[10m]))) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations: {summary: One forecast read in a hundred takes over half a second.}
      - alert: SitecastJobsFailing
        expr: sum by (kind) (increase(sitecast_jobs_total{outcome="failed"}[3h])) >= 2
        labels: {severity: warning}
        annotations: {summary: "Jobs of kind {{ $labels.kind }} keep failing. Run `sitecast status`."}
      - alert: SitecastQueueStuck
        expr: max by (kind) (sitecast_queue_wait_seconds) > 6 * 3600
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.kind }} job has waited {{ $value | humanizeDuration }}. Add workers."}
      - alert: SitecastFeedSilent
        expr: max by (feed) (sitecast_feed_age_seconds) > 48 * 3600
        labels: {severity: warning}
        annotations: {summary: "Some site has had nothing from {{ $labels.feed }} for {{ $value | humanizeDuration }}."}
      - alert: SitecastWorseThanRaw
        expr: max by (variable) (sitecast_skill_rmse / sitecast_skill_raw_rmse) > 1.05
        for: 3d
        labels: {severity: warning}
        annotations: {summary: "Over all sites, {{ $labels.variable }} is worse than the raw model."}
      - alert: SitecastRangeTooNarrow
        expr: max by (variable) (sitecast_skill_cover) < 0.65
        for: 3d
        labels: {severity: warning}
        annotations: {summary: "The 80% range of {{ $labels.variable }} covers {{ $value | humanizePercentage }}."}
      - alert: SitecastManyFlags
        expr: max by (variable) (sitecast_skill_flag_rate) > 0.4
        for: 1d
        labels: {severity: warning}
        annotations: {summary: "{{ $value | humanizePercentage }} of the hours of {{ $labels.variable }} are flagged."}
