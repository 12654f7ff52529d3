fields:
  smoking: {labels: {current: Smokes now., past: Has stopped.}}
  injuries: {list: true}
