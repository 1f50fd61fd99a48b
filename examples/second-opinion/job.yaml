# A decision that a second reader checks before it stands:
#   queueloop run examples/second-opinion/job.yaml examples/second-opinion/messages.jsonl --model NAME
instructions: |-
  Decide the customer's claim by the shop's policy. Apply the first rule that fits. Days count from delivery.
  1. Damage that the customer caused, by accident or by misuse: decline.
  2. An item that is faulty, arrived broken or is not what was ordered, reported within 30 days: refund, unless the customer asks for a replacement; then replace.
  3. Such an item reported after 30 days but within 12 months: replace, even if the customer asks for money.
  4. Personalised items and clearance items that are simply unwanted: decline.
  5. Any other unwanted item, unused and reported within 14 days: refund.
  6. Anything else: decline.
input: "{{ text }}"
output:
  type: object
  properties:
    reason: {type: string, maxLength: 300}
    decision: {enum: [refund, replace, decline]}
  required: [reason, decision]

loop: collaborate
roles:  # without these, one author and one critic
  clerk: You answer the shop's customers.
  auditor: You check that the first rule that fits was applied.
  # auditor: {instructions: ..., model: claude-haiku-4-5}
limits:
  steps: 6  # three rounds
  quality: 0.7
