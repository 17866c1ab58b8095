# Example Prometheus rules for paidonce, scraped under the job name "paidonce". See docs/monitoring.md.
# Every node reports the same figures from the books, so the rules take their maximum rather than their sum.
groups:
  - name: paidonce
    rules:
      - alert: PaidonceDown
        expr: up{job="paidonce"} == 0 or paidonce_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} or its database does not answer"
          description: Callbacks are being turned away, and M-Pesa does not send them again.

      - alert: PaidonceAccountSilent
        # Make this longer than the account's longest ordinary lull.
        expr: time() - max by (account) (paidonce_last_callback_timestamp_seconds) > 12 * 3600
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "No callback has reached {{ $labels.account }} for {{ $value | humanizeDuration }}"
          description: Run `paidonce doctor`, and compare `paidonce urls` with the provider's portal.

      - alert: PaidonceCallbacksRejected
        expr: sum by (account) (increase(paidonce_rejections_total[15m])) > 5
        labels: { severity: warning }
        annotations:
          summary: "Callbacks to {{ $labels.account }} are failing authentication"
          description: Either a secret has changed, or someone is forging them. `paidonce doctor` gives the reasons.

      - alert: PaidonceCredentialsRefused
        expr: max(paidonce_open_cases{kind="credentials_refused"}) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: A provider refuses our credentials
          description: Payments cannot be started, looked up or swept. `paidonce cases` names the account.

      - alert: PaidonceAccountFailing
        expr: max by (account, kind) (paidonce_account_problem{kind=~"calls_failing|payments_not_shown|callbacks_failing"}) > 0
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.account }} has a problem: {{ $labels.kind }}"
          description: Payments may be counted late, or not at all. `paidonce cases` says what to do.

      - alert: PaidonceSubscriberFailing
        expr: max(paidonce_open_cases{kind="subscriber_failing"}) > 0
        labels: { severity: critical }
        annotations:
          summary: Deliveries to a subscriber have failed for a quarter of an hour
          description: The shop may not know of paid orders. `paidonce cases` names the subscriber and its error.

      - alert: PaidonceJobsOld
        expr: max by (queue) (paidonce_oldest_due_job_seconds) > 600
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "A job in {{ $labels.queue }} has been due for {{ $value | humanizeDuration }}"
          description: No worker is running, the workers cannot keep up, or the provider's account is paused.

      - alert: PaidonceDeadLetters
        expr: max by (subscriber) (paidonce_dead_letters) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.subscriber }} has {{ $value }} dead letters"
          description: Their orders' later events are held back too. Mend the subscriber, then retry them.

      - alert: PaidonceGapsOpen
        expr: >-
          sum(max by (kind) (paidonce_open_cases{kind=~"missing_in_ledger|missing_on_statement|amount_differs|repeated_on_statement|unreadable_row|refund_not_booked|statement_overdue"}))
          > 0
        for: 4h
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} gaps between the books and the providers are open"
          description: See them in the console, or with `paidonce cases`.
