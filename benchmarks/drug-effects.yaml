# The scheme of the ADE corpus in our own words. Its conventions were read from the training part only.
version: 1
name: drug-effects
description: >
  The note is sentences from a case report, one to a line and in no set order. Find each adverse effect that
  a sentence ties to a drug, and that drug.

events:
  Drug:
    entity: true
    definition: >
      The name or abbreviation of one medicine or chemical that its sentence ties to an adverse effect.
      Only the name, without its dose, its route or a word such as "therapy" or "-induced".
  Effect:
    entity: true
    definition: >
      A disorder, symptom, finding or death that its sentence ties to a named drug, whether as certain,
      possible or reported by others.

relations:
  Caused_by:
    from: Effect
    to: Drug
    definition: The sentence says that the effect came, or may come, from the drug or during its use.

rules:
  - Read each line alone. A relation never leaves its line, and nearly every line has at least one.
  - Every Drug and Effect has a relation. Leave out the illness that the drug was given for, and drugs that treated the effect.
  - Link every effect of a list to every drug that the line blames for it.
  - An effect is the whole name of the condition with the adjectives that stand directly before it, such as "acute" or "recurrent". It does not include the drug's name, so in "X-induced rash" and "X toxicity" it is the last word.
  - A change in a measurement keeps the words for the change, as in "fall in platelet count".
  - A name and its abbreviation in brackets are two mentions, each with its own relations. Leave the brackets out.
  - Where one line repeats the very same words, give only the first.
  - A class of drugs, such as "antibiotics" or "chemotherapy", is no Drug.
