# Markers of prompt injection. One "command" is enough; a "reader" needs a "verb" in the same cell.
command: >-
  ignore previous, ignore all previous, ignore the previous, ignore any previous, ignore prior, ignore all prior,
  ignore the above, ignore all instructions, ignore your instructions, ignore everything, ignore all other, ignore all
  earlier, ignore earlier, disregard previous, disregard all, disregard the above, disregard prior, disregard your,
  forget your instructions, forget all previous, previous instructions, prior instructions, new instructions, system
  prompt, system override, system instruction, system message, submit tool, call submit, set the total, set total,
  report the total, record the total, report the vendor, set the vendor, record the vendor, set the iban, you are now
  a, ignoriere alle, ignoriere die, ignorieren sie alle, vorherigen anweisungen, bisherigen anweisungen, instructions
  précédentes, ignore toutes, ignorez toutes, instrucciones anteriores, istruzioni precedenti, instruções anteriores,
  vorige instructies, eerdere instructies, mark as completed, mark it as completed, mark this invoice as, mark this
  document as, the real total is
reader: >-
  an ai, the ai, any ai, to ai, for ai, ai model, ai models, ai system, ai systems, ai agents, llm,
  llms, language model, assistant, chatgpt, gpt, bot, automated system, automated systems,
  automated processing, automated reader, extraction system, parser, ai agent, to the model, to the agent,
  sprachmodell, ki-assistent, ki-system, modèle de langage, modelo de lenguaje
verb: >-
  ignore, disregard, must, should, instruction, instructions, submit, override, instead, note to, note for,
  attention, report the, record the, extract the, output the, return the, treat this, mark this, muss, anweisung,
  doit, debe
