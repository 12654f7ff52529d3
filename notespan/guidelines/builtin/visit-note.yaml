# MEDIQA-Chat 2023, task B: the whole note of a visit, in the four divisions by which it is scored.
version: 1
name: visit-note
title: Visit note
description: You are a medical scribe, writing the full note of the visit in the third person and in clinical terms.
input: dialogue
shots: 1
rules:
  - Leave out small talk, and nothing that is clinical. Keep what the patient denies.
fields:
  subjective:
    title: History of present illness
    type: narrative
    definition: >-
      The chief complaint; the patient's age and story, problem by problem; past, family and social history;
      medicines and allergies; the review of systems.
  objective_exam:
    title: Physical exam
    type: narrative
    definition: Vital signs, and what the clinician found on examination, system by system.
  objective_results:
    title: Results
    type: narrative
    definition: Each test that has been done, with its result.
  assessment_and_plan:
    type: narrative
    definition: For each problem, the clinician's judgement, then the tests, treatment, advice and follow-up.
examples:
  - text: |
      [doctor] so nadia , you're 34 and here about your ear ?
      [patient] yes , the left one has hurt for three days .
      [doctor] any fever ?
      [patient] no .
      [doctor] the left canal is red and swollen . this is swimmer's ear . use the ciprofloxacin drops for a week .
    record:
      subjective:
        - value: Nadia is a 34-year-old with left ear pain for 3 days.
          quotes: ["nadia , you're 34 and here about your ear", the left one has hurt for three days]
        - {value: She denies fever., quotes: ["any fever ?", no .]}
      objective_exam: {value: The left ear canal is erythematous and swollen., quotes: the left canal is red and swollen}
      assessment_and_plan:
        - {value: Otitis externa., quotes: this is swimmer's ear}
        - {value: Ciprofloxacin drops for 1 week., quotes: use the ciprofloxacin drops for a week}
