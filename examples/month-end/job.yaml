# A mixed folder of mail, invoices and receipts in, one report out:
#   queueloop run examples/month-end/job.yaml examples/month-end/november
instructions: >-
  Close the month for a bookkeeper. Code adds up what was spent and lists what needs attention.
  Write a summary of a few sentences, using only the figures given.
output: month_end:Report
loop: orchestrate
folders: whole

specialists:
  triage: sorts one mail, and has the invoices attached to it read
  invoices: reads one invoice or credit note
  receipts: reads one till receipt
plan: month_end:plan  # without this line, the model plans

propose: month_end:propose
refine: month_end:refine
checks: ["month_end:check_summary"]

overview:
  columns: [summary, spent]
reports: ["month_end:write_report"]
