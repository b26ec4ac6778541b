# Simulated by sjanalytics.simulate. No person, agent or judge produced this.
name: support-reply
model: agent-large-2
quality:
  sample:
    rate: 0.25
    judge: test/pass  # a free stand-in that passes everything; a real one is <provider>/<model>
    rubric_file: rubric.md
    anchors_file: anchors.yaml
    budget_usd: 0.05
    daily_budget_usd: 1
