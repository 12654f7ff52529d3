# Medicines and their adverse effects. The types and relations are named as in track 2 of n2c2 2018.
version: 1
name: drug-effects
description: Find each medicine, how it is taken, what it is for and what harm it did.

vocabularies:
  drugs: drugs.csv

events:
  Drug:
    entity: true
    vocabulary: drugs
    definition: >
      The name of a medicine or of a class of medicines, each time that it is written, whether it is
      taken, stopped, planned or avoided.
    arguments:
      # n2c2 has no such label. Without it, an export would list an allergy as a drug that is taken.
      status:
        definition: Only where the patient does not take it now.
        cue: false
        brat: {"on": trigger}
        labels:
          stopped: {definition: It was taken and is no longer., marks: past}
          planned: {definition: It is to begin at a later time., marks: future}
          avoided: {definition: It is an allergy or must not be given., marks: negated}
  Strength:
    entity: true
    type: number
    unit: any
    definition: How much of the active substance, with its unit, such as "25 mg".
  Dosage:
    entity: true
    definition: How many tablets, puffs or other units are taken at a time. Give only the number.
    type: number
  Form:
    entity: true
    definition: What the medicine is made up as, such as a capsule, a cream or an inhaler.
  Route:
    entity: true
    definition: The way into the body, such as "by mouth" or "IV".
  Frequency:
    entity: true
    definition: How often or when it is taken, with any "as needed".
  Duration:
    entity: true
    type: duration
    unit: days
    definition: For how long it is taken. Leave out the word "for".
  Reason:
    entity: true
    definition: The illness or symptom that the note says a medicine is given for.
  ADE:
    entity: true
    definition: A harm that the note blames on a medicine, as certain or as likely. A denied one does not count.

relations:
  Strength-Drug: {from: Strength, to: Drug, definition: The drug is given at this strength.}
  Dosage-Drug: {from: Dosage, to: Drug, definition: This many units of the drug are taken.}
  Form-Drug: {from: Form, to: Drug, definition: The drug comes in this form.}
  Route-Drug: {from: Route, to: Drug, definition: The drug is given by this route.}
  Frequency-Drug: {from: Frequency, to: Drug, definition: The drug is taken this often.}
  Duration-Drug: {from: Duration, to: Drug, definition: The drug is taken for this long.}
  Reason-Drug: {from: Reason, to: Drug, definition: The drug is given for this.}
  ADE-Drug: {from: ADE, to: Drug, definition: The drug is blamed for this.}
  # n2c2 has no such relation, so its labels do not say which step of a taper lasts how long.
  Duration-Step:
    from: Duration
    to: [Strength, Dosage]
    definition: Only where the dose changes in steps. This step lasts this long.

rules:
  - Everything but a Drug is marked only if it has a relation to a Drug.
  - Where a drug is named several times, relate each thing to the one mention that the wording ties it to.
  - One thing can be related to several drugs, and the harm of one drug can be the reason for another.

examples:
  - >
    {Hives|ADE#3 ADE-Drug#3>1 Reason#4 Reason-Drug#4>2} began a day after {cefalexin|Drug#1 status=stopped}. Given
    {cetirizine|Drug#2} {10 mg|Strength Strength-Drug>2}, {one|Dosage Dosage-Drug>2}
    {tablet|Form Form-Drug>2} {by mouth|Route Route-Drug>2} {at night|Frequency Frequency-Drug>2}.
    No drowsiness on {cetirizine|Drug}.
  - >
    Wean {diazepam|Drug#1} to {4 mg|Strength#2 Strength-Drug>1} for
    {a week|Duration Duration-Drug>1 Duration-Step>2}, then {2 mg|Strength#3 Strength-Drug>1} for
    {10 days|Duration Duration-Drug>1 Duration-Step>3}.
