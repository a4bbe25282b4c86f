- flag: new-checkout
  description: One-page checkout
  team: payments
  enabled: false
  rollout_percent: 0

- flag: search-suggestions
  description: Suggest products while typing
  team: discovery
  enabled: true
  rollout_percent: 100

- flag: gift-wrap
  description: Offer gift wrapping
  team: fulfilment
  enabled: false
  rollout_percent: 0
