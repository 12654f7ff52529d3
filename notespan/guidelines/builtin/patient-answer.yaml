# A patient's question about a note, answered in the four stages of ArchEHR-QA 2026.
# Each field is a stage with requests of its own, and its definition is that stage's instruction.
version: 1
name: patient-answer
title: Answer to a patient's question
description: You help a clinician to answer a patient's question from the medical record.
input: question
shots: 2
fields:
  question:
    max_words: 15
    definition: >-
      Write the one question that a clinician would look up in this patient's record. Keep the patient's own
      names for drugs, tests and conditions. Speak of the patient in the third person.
  evidence:
    list: true
    definition: >-
      Find the sentences of the note that state the answer to the question. Give the fewest that answer it in
      full. Leave out titles, background and whatever is only on the same subject.
  answer:
    type: narrative
    max_words: 75
    definition: >-
      Answer the question from these sentences of the note alone, in plain professional prose. Keep their terms,
      numbers and negations. Add no advice, no guess and nothing that you know from elsewhere.
  links:
    title: Links of a given answer
    list: true
    min_confidence: 0.9
    definition: >-
      For each numbered statement, find every sentence of the note that it takes a fact from. A sentence that
      is only on the same subject is no source.
examples:
  - text: |
      Admitted with a hot, swollen left shin.
      Flucloxacillin was started for cellulitis.
      Blood cultures grew nothing.
      On day 2 flucloxacillin was changed to clarithromycin because of a widespread rash.
      She went home on day 4.
    question: They swapped my antibiotic halfway through and nobody told me why. Was the first one not working?
    record:
      question: Why was her antibiotic changed?
      evidence:
        value: &changed On day 2 flucloxacillin was changed to clarithromycin because of a widespread rash.
        quotes: *changed
      answer:
        value: Her flucloxacillin was changed to clarithromycin because she had a widespread rash.
        quotes: *changed
      links:
        - {value: She was given flucloxacillin for cellulitis., quotes: Flucloxacillin was started for cellulitis.}
        - {value: A rash led to a change of antibiotic., quotes: *changed}
