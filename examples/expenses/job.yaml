# The loop at its smallest: a model reads a note, a check adds up, and what fails goes back to the model.
#   queueloop run examples/expenses/job.yaml examples/expenses/notes.jsonl --name expenses
#   queueloop trace expenses notes.jsonl:1
instructions: Read the expense note. List the price of each thing that was bought, and give their total.
input: "{{ note }}"
output:
  type: object
  properties:
    prices: {type: array, items: {type: number}, maxItems: 6}
    total: {type: number}
  required: [prices, total]
checks: ["expenses:adds_up"]
overview:
  columns: [prices, total]
limits: {steps: 4, attempts: 1}
