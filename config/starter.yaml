# A job for queueloop. Only `instructions` and `output` are required.
# Try it on a few items first: queueloop run job.yaml rows.csv --sample 10

instructions: Sort the support ticket to the team that should handle it.

# A JSON Schema, or "module:PydanticModel".
output:
  type: object
  properties:
    team: {enum: [billing, tech, other]}
  required: [team]

# A row reaches the model with all its columns, unless you choose:
# input: "{{ subject }}: {{ text }}"

# Plain functions, in modules beside this file. A check returns nothing, or what is wrong.
# checks: ["rules:known_team"]
# tools: ["crm:find_customer"]

# A critic checks each result before it stands. Or: research, orchestrate.
# loop: collaborate

limits:
  steps: 8       # an attempt
  attempts: 3    # an item
  cost: 5        # USD for the batch, across restarts
