# Simulated by sjanalytics.simulate. No person, agent or judge produced this.
name: pinned-reviews
pins:
- conversation: "c44dca91-e204-43b2-ad44-3d7fbcbf7acf"
  head: 1
  input: "input/1/3"
  pass: true
- conversation: "853edc7f-5999-4329-9405-729d55a79f67"
  head: 1
  input: "input/1/2"
  pass: true
- conversation: "cc102e3a-d3b2-4736-9ed5-e6920a91f9fd"
  head: 3
  input: "input/1/1"
  pass: false
- conversation: "cc102e3a-d3b2-4736-9ed5-e6920a91f9fd"
  head: 3
  input: "input/1/34"
  pass: false
- conversation: "315b7018-06cd-4546-8b92-ab196fa2e364"
  head: 3
  input: "input/1/10"
  pass: false
- conversation: "c9649f19-2163-4886-8e54-bef95c610415"
  head: 6
  input: "input/1/66"
  pass: true
- conversation: "c9649f19-2163-4886-8e54-bef95c610415"
  head: 6
  input: "input/1/135"
  pass: true
- conversation: "2284ff60-434d-490f-bbdc-e41faed80c7d"
  head: 5
  input: "input/1/10"
  pass: true
- conversation: "2284ff60-434d-490f-bbdc-e41faed80c7d"
  head: 5
  input: "input/1/25"
  pass: true
- conversation: "2284ff60-434d-490f-bbdc-e41faed80c7d"
  head: 5
  input: "input/1/54"
  pass: false
- conversation: "ec31d322-8cea-47aa-8d58-ba3ed71eb401"
  head: 2
  input: "input/1/2"
  pass: true
- conversation: "be75102a-494a-4e69-a3cf-de93e779887f"
  head: 5
  input: "input/1/44"
  pass: false
- conversation: "be75102a-494a-4e69-a3cf-de93e779887f"
  head: 5
  input: "input/1/69"
  pass: false
