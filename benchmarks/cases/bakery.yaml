# Questions on examples/research/documents. The cases are invented and model-labelled.
# An answer is right if any `accept` pattern is found in it, whatever the case. `reject` patterns are the
# distractors' values; a right answer may mention one too. With `accept: []` the documents hold no answer.
questions:
  - question: How much notice do we have to give to get out of the shop's lease early?
    accept: ['\b(nine|9)[ -]months?']
    reject: ['\b(three|3)[ -]months?', '48 hours']
    source: lease.txt
  - question: What did the mill put a sack of rye flour up to in 2026?
    accept: ['\b22[.,]40?\b']
    reject: ['£21\b', '\b21[.,]00\b', '\b18[.,]90?\b', '\b19[.,]60?\b']
    source: thornfield-mill-2026.txt
  - question: How late can we ring the dairy to change tomorrow's order?
    accept: ['\b2([:.]00)? ?p\.?m', '\b14[:.]00', '\b(two|2) (o.clock|in the afternoon)', '\btwo p\.?m']
    reject: ['\b5 ?p\.?m', '\bnoon\b']
    source: meadowcroft-dairy.eml
  - question: What is the fewest bags we can order with our own logo on them?
    accept: ['\b7[, ]?500\b']
    reject: ['\b10[, ]?000\b']
    source: foldwell-packaging.html
  - question: Who gets our leftover bread these days?
    accept: ['juniper']
    reject: ['riverside', 'night shelter']
    source: minutes-2026-06.md
  - question: What did we decide to charge for a large sourdough from July?
    accept: ['\b4[.,]55\b']
    reject: ['\b4[.,]20?\b', '\b4[.,]80?\b']
    source: minutes-2026-06.md
  - question: How many days of holiday does a full-timer get?
    accept: ['\b31\b(?! (march|august|december))(?<!-31)', 'thirty[ -]one']
    reject: ['\b28\b']
    source: staff-handbook.md
  - question: How long must we hold on to the fridge temperature records?
    accept: ['\b(18|eighteen)[ -]months?', 'year and a half']
    reject: ['\b(6|six|12|twelve)[ -]months?']
    source: food-safety-policy.md
  - question: When does the warranty on the oven run out?
    accept: ['nov(ember|\.)?( 14(th)?)?,? 2027', '2027-11-14', '14[/.]11[/.]2027', '11/14/2027']
    reject: ['november 2025', 'february 2026', 'april 2027']
    source: oven-service.eml
  - question: If the freezer fails and the food is ruined, what is the most the insurer will pay?
    accept: ['\b2[, ]?750\b']
    reject: ['\b1[, ]?500\b', '\b85[, ]?000\b']
    source: insurance-renewal.html
  - question: Which company supplies our electricity?
    accept: []
  - question: What is the head baker's hourly wage?
    accept: []
  - question: How much does the van's insurance cost a year?
    accept: []
    reject: ['\b1[, ]?380\b']
