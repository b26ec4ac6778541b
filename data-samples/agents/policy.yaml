# Simulated by sjanalytics.simulate. No person, agent or judge produced this.
agents:
  support-reply:
    rate: 0.75
    reason: A larger sample while version 2.0 rolls out.
levels:
  internal: ["*"]
  confidential: ["local/*", "test/*"]
subjects:
  allow: false
