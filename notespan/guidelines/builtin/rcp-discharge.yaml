# The headings of the Royal College of Physicians' discharge summary, as Ellershaw et al. (2024) put them to
# a model, with their clinicians' amendments and the medication section. The wording and the example are ours.
version: 1
name: rcp-discharge
title: Discharge summary
description: >-
  You are drafting the discharge summary for the patient's GP, who has a minute to read it. Be brief, keep to what
  matters from this stay, and say each thing once.
input: stay
leave_out: [discharge summary, discharge summaries, discharge letter, DS]
verify: true
shots: 1
rules:
  - In values, write out each abbreviation that a GP might not know. Never do so in quotes.
  - A relative's illness is not the patient's. What was suspected and then ruled out is not a diagnosis.
  - Later notes say how things ended, but a stock phrase such as NKDA never cancels an allergy that any note records.
  - Read the whole of each report. Follow-up that only a report advises is the most easily lost.

fields:
  patient_demographics:
    fields:
      patient_name: {column: [patient_name, full_name], or_notes: true, definition: "The patient's name, as written."}
      date_of_birth: {column: [date_of_birth, dob, birth_date], or_notes: true, definition: "The date of birth, as written."}
      patient_address: {column: [patient_address, address], or_notes: true, definition: "The address, as written."}
      nhs_number:
        title: NHS number
        column: [nhs_number, nhs_no]
        or_notes: true
        definition: The ten digits, only if a note calls them the NHS number.
      hospital_number: {column: [hospital_number, mrn], or_notes: true, definition: The hospital's own number for the patient.}
      safety_alerts:
        list: true
        definition: >-
          Each warning for those who take over care: a limit on treatment or resuscitation, a resistant organism,
          a refused treatment, a safeguarding concern, a risk to or from the patient. Allergies have their own field.
        caution: Taken from the notes. Check it against the alerts on the patient's record.

  GP_practice:
    fields:
      GP_name: The name of the patient's general practitioner.
      GP_practice_details: {column: [gp_practice_details, gp_practice, practice]}

  social_context:
    fields:
      social_context:
        list: true
        definition: "Each fact that a new carer would need: home, support, work, schooling, smoking, alcohol."

  admission_details:
    fields:
      reason_for_admission:
        at: start
        definition: The symptoms that brought the patient in, not the diagnosis.
      date_time_of_admission:
        title: Date and time of admission
        column: [date_time_of_admission, admittime, admission_time, admission_date]
        or_notes: true
        definition: The day of arrival, as in 7 January 2030, with the time only if a note states it.
      admission_method:
        at: start
        definition: How the patient came in, such as emergency, elective or transfer.
      relevant_past_medical_and_mental_health_history:
        list: true
        definition: Each of the patient's earlier conditions, operations and mental health problems that bears on care.

  diagnoses:
    fields:
      primary_diagnosis:
        at: end
        definition: The main condition that was confirmed and treated. If none is certain, the main symptom.
      secondary_diagnoses:
        list: true
        at: end
        definition: Each other diagnosis or complication that was new in this stay. None from before it.

  clinical_summary:
    fields:
      clinical_summary:
        type: narrative
        definition: >-
          The story of the stay in at most eight short sentences, from arrival through treatment to the patient's
          state on leaving.
      procedures:
        list: true
        definition: Each operation or procedure that was done in this stay, by name. None from before it.
      investigation_results:
        list: true
        definition: >-
          Each test that the GP should know or follow, with its result, one test to an item: blood tests,
          X-rays, scans, ECGs and the like. Of a series, give the worst result and the last.

  discharge_details:
    fields:
      date_time_of_discharge:
        title: Date and time of discharge
        column: [date_time_of_discharge, dischtime, discharge_time, discharge_date]
        or_notes: true
        definition: The day of leaving, only if a note states it or says "today".
      discharge_destination: Where the patient is going. If that is not home, whether it is for good.

  plan_and_requested_actions:
    fields:
      post_discharge_plan_and_requested_actions:
        title: Plan and requested actions after discharge
        list: true
        definition: >-
          Each thing to be done after discharge, with when, and each result still to be chased. Begin with who is to
          do it and a colon, as in "GP:" or "Hospital:". If no note gives it to anyone or books it, begin with
          "No owner:", and never guess one. No jobs for the ward before discharge.
      information_and_advice_given:
        list: true
        definition: Each thing that the patient or carer was told, and whether they understood.
      patient_and_carer_concerns_expectations_and_wishes:
        title: Patient and carer concerns, expectations and wishes
        list: true
        definition: Each worry, hope or wish about care, and who voiced it.
      next_appointment_details: The follow-up that is booked, with its date and contact details if given.

  medications:
    list: true
    key: name
    definition: Each medicine that the patient leaves on, and each of their usual ones that is held or was stopped.
    caution: Taken from the notes, not from the prescription. Check it against the prescribing record.
    fields:
      name: The medicine.
      status:
        labels:
          added: new in this stay
          amended: taken before, now changed
          continued: taken before, unchanged
          held: not to be taken for now, but may be restarted
          discontinued: stopped for good
      form: Such as tablet or inhaler.
      route: Such as oral.
      dose: How much and how often.
      duration: For how long.
      indication: What it is for.
      amendment: What changed and why, in a few words. Null if nothing did.
      restart:
        title: Restart
        definition: Only if it is held, who is to restart it, and when or on what condition. Null if no note says.

  allergies_and_adverse_reaction:
    title: Allergies and adverse reactions
    list: true
    key: causative_agent
    definition: >-
      Each allergy or bad reaction of the patient's. Give "No known drug allergies" only if a note says so and
      none names one.
    denials:
      - NKDA
      - NKA
      - no known drug allergies
      - no known allergies
      - no known medication allergies
      - no drug allergies
      - no allergies
      - "allergies: none"
      - "allergies: nil"
      - no known drug allergies or adverse reactions
    cues: [allerg, anaphyl]
    fields:
      causative_agent: The drug, food or substance.
      description_of_reaction: What it does to the patient.

  person_completing_record: {column: [person_completing_record, completed_by]}
  distribution_list: {column: distribution_list}

letter:
  every_page: [patient_name, date_of_birth, nhs_number, hospital_number]
  heading:
    [patient_name, date_of_birth, nhs_number, hospital_number, patient_address, date_time_of_admission,
     date_time_of_discharge, GP_name, GP_practice_details]
  first:
    allergies_and_adverse_reaction: {title: Allergies, boxed: true}
    safety_alerts: {boxed: true}
    primary_diagnosis: {}
    secondary_diagnoses: {}
    post_discharge_plan_and_requested_actions:
      title: Actions
      marks: {GP: strong, No owner: warning}
    next_appointment_details: {title: Next appointment}
    medications:
      marks: {added: strong, amended: strong, continued: plain, held: warning, discontinued: warning}
      columns:
        Medicine: [name, form]
        Status: status
        Dose: [dose, route, duration]
        For: indication
        Change: [amendment, restart]
      expects: {held: restart}
    discharge_destination: {title: Discharged to}
    reason_for_admission: {}
    clinical_summary: {}
    procedures: {}
    investigation_results: {}

examples:
  - text: |
      [Admission, 2030-01-07 21:10]
      Ivor PELL. Emergency admission with a hot swollen R shin. ?DVT. Has psoriasis. Father had gout.
      Retired welder. Takes methotrexate. Latex gives him hives.

      [Ward round, 2030-01-10 09:00]
      Doppler: no DVT. Large groin node, rescan advised in 2 months. Cellulitis R shin, settled on IV cefazolin. NKDA.
      Methotrexate withheld for infection, dermatology to resume once healed. Cefalexin 500 mg tds for 4 more days.
      Told to keep the leg raised. Home today. GP to check the leg in a week.
    record:
      patient_demographics:
        patient_name: {value: Ivor PELL, quotes: Ivor PELL}
      social_context:
        social_context:
          {value: Retired welder, quotes: Retired welder}
      admission_details:
        reason_for_admission: {value: Hot swollen right shin, quotes: hot swollen R shin}
        admission_method:
          {value: Emergency, quotes: Emergency}
        relevant_past_medical_and_mental_health_history: {value: Psoriasis, quotes: Has psoriasis}
      diagnoses:
        primary_diagnosis: {value: Cellulitis of the right shin, quotes: Cellulitis R shin}
      clinical_summary:
        clinical_summary:
          - {value: He came in with a hot swollen right shin., quotes: admission with a hot swollen R shin}
          - {value: Cellulitis settled on intravenous cefazolin., quotes: "Cellulitis R shin, settled on IV cefazolin"}
        investigation_results: {value: "Doppler: no deep vein thrombosis", quotes: "Doppler: no DVT"}
      discharge_details:
        date_time_of_discharge: {value: 10 January 2030, quotes: Home today}
        discharge_destination: {value: Home, quotes: Home today}
      plan_and_requested_actions:
        post_discharge_plan_and_requested_actions:
          - {value: "GP: check the leg in a week", quotes: GP to check the leg in a week}
          - {value: "Dermatology: restart methotrexate once healed", quotes: dermatology to resume once healed}
          - {value: "No owner: rescan the large groin node in 2 months", quotes: "Large groin node, rescan advised in 2 months"}
        information_and_advice_given:
          {value: Told to keep the leg raised, quotes: Told to keep the leg raised}
      medications:
        - quotes: Cefalexin 500 mg tds for 4 more days
          name: Cefalexin
          status: added
          dose: 500 mg three times a day
          duration: 4 more days
        - quotes: Methotrexate withheld for infection, dermatology to resume once healed
          name: Methotrexate
          status: held
          amendment: Held because of the infection
          restart: Dermatology, once healed
      allergies_and_adverse_reaction:
        - {quotes: Latex gives him hives, causative_agent: Latex, description_of_reaction: Hives}
