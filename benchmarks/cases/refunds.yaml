# Customers' messages to a kitchenware shop, decided by the policy in examples/second-opinion/job.yaml.
# The cases are invented and model-labelled.
cases:
  - text: >-
      The teapot came yesterday and its spout was lying loose in the box. I have bought one elsewhere now.
      Please give me my money back.
    decision: refund
  - text: >-
      My electric whisk was delivered five months ago and the motor has just died in normal use. I do not want
      another one. I want a full refund.
    decision: replace
  - text: >-
      The glass jug arrived in perfect condition three days ago. This morning I knocked it off the counter and
      it cracked. As it is so new, could you send another?
    decision: decline
  - text: >-
      I ordered the blue casserole dish, but the one that came two days ago is orange. Could you send the blue
      one instead? It is for my sister's birthday.
    decision: replace
  - text: >-
      I bought a toaster in your clearance sale and it was delivered ten days ago. One side has never heated up.
      I would like my money back.
    decision: refund
  - text: >-
      The chopping board engraved with our names came four days ago, exactly as ordered. We have not used it, but
      it does not suit our kitchen. Please refund it.
    decision: decline
  - text: >-
      I ordered a set of cake tins at full price five weeks ago, but they were only delivered six days ago. They
      are fine and still sealed, but I no longer need them. Can I send them back?
    decision: refund
  - text: >-
      The kitchen scales that you delivered eight months ago have started showing random numbers. They have never
      been dropped or got wet, and new batteries make no difference. What can you do?
    decision: replace
  - text: >-
      My kettle was delivered fourteen months ago and now leaks from the base. I have always looked after it.
      Please send a replacement.
    decision: decline
  - text: >-
      The apron that came last week was meant to be embroidered "Marta", as my order confirmation shows. It says
      "Martin". The party is over now, so please just return my payment.
    decision: refund
  - text: >-
      Your frying pan arrived a week ago and I have cooked with it twice. There is nothing wrong with it, but it is
      heavier than I like. I would like a refund.
    decision: decline
  - text: >-
      The dinner plates were delivered six weeks ago, but I only opened the box today. Two of them were broken in
      transit, inside their wrapping. Please refund me.
    decision: replace
