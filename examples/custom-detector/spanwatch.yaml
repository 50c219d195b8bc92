plugins:
  - ./slow-tool.mjs
detectors:
  slow_tool:
    seconds: 0.5
