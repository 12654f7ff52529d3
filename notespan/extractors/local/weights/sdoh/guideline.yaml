version: 1
name: sdoh
description: Social determinants of health in the clinical notes of patients of any age.
rules:
  - Record what the note states, including what it denies. General advice, a leaflet, the name of a screening or a medicine, an unanswered question, an empty box, "unknown" and "not on file" state nothing.
  - On a form, the trigger is the question, and the answer is the cue. A section's title is no trigger.
  - One denial can cover a list. Each item of the list is its own event, and all share the cue.
  - A trigger carries one event of a type. Within a sentence, make a second event of the same type only for another person, another label or a separate problem, and give it other words as its trigger.
  - Where no other words show a status, as in "Smoker" or "Lives with", the trigger is also the cue.
  - A relative's illness or cause of death, given as family medical history, is not an event.
events:
  Tobacco:
    definition: Use of tobacco or nicotine in any form, vaping included. The trigger is the general word (tobacco use, smoking, smoker) if there is one, else the verb (smokes, chews), else the product (cigars). Second-hand smoke is another person's use.
    arguments:
      status:
        labels:
          current:
            definition: Uses it now, however seldom, or is still trying to stop.
          past:
            definition: Used it and has stopped.
            marks:
              - past
          none:
            definition: Denies use, without saying never.
            marks:
              - negated
          never:
            definition: Is said never to have used it.
            marks:
              - never
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
      amount:
        definition: How much (2 packs, a glass, heavy, 30 pack-years).
      frequency:
        definition: How often (per day, on weekends, rarely, socially).
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      method:
        definition: How it is taken, other than by plain smoking or drinking (IV, snorts, chews, vapes).
      substance:
        definition: Which product or kind (cigars, wine, heroin, illicit).
      form:
        definition: Left out where the note says only tobacco or nicotine.
        since: 2
        labels:
          smoked:
            definition: Smoking, cigarettes, packs, cigars, a pipe or a hookah.
          vaped:
            definition: Vaping or e-cigarettes.
          smokeless:
            definition: Chewing tobacco, snuff, snus or pouches.
        cue: false
  Alcohol:
    definition: Drinking alcohol. The trigger is the general word (alcohol use, EtOH) if there is one, else the verb or the person (drinks, drinker), else the drink (beer). Coffee and soft drinks do not count.
    arguments:
      status:
        labels:
          current:
            definition: Uses it now, however seldom, or is still trying to stop.
          past:
            definition: Used it and has stopped.
            marks:
              - past
          none:
            definition: Denies use, without saying never.
            marks:
              - negated
          never:
            definition: Is said never to have used it.
            marks:
              - never
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
      amount:
        definition: How much (2 packs, a glass, heavy, 30 pack-years).
      frequency:
        definition: How often (per day, on weekends, rarely, socially).
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      method:
        definition: How it is taken, other than by plain smoking or drinking (IV, snorts, chews, vapes).
      substance:
        definition: Which product or kind (cigars, wine, heroin, illicit).
  Drug:
    definition: Use of cannabis or street drugs, or misuse of medicines. The trigger is the general word (drug use, substance abuse, IVDU, illicits) if there is one, else the first drug named. Medicines taken as prescribed, drug allergies and caffeine do not count.
    arguments:
      status:
        labels:
          current:
            definition: Uses it now, however seldom, or is still trying to stop.
          past:
            definition: Used it and has stopped.
            marks:
              - past
          none:
            definition: Denies use, without saying never.
            marks:
              - negated
          never:
            definition: Is said never to have used it.
            marks:
              - never
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
      amount:
        definition: How much (2 packs, a glass, heavy, 30 pack-years).
      frequency:
        definition: How often (per day, on weekends, rarely, socially).
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      method:
        definition: How it is taken, other than by plain smoking or drinking (IV, snorts, chews, vapes).
      substance:
        definition: Which product or kind (cigars, wine, heroin, illicit).
  Employment:
    definition: Having or lacking work. The trigger is the heading (Occupation) if there is one, else the word about work (works, job, retired, unemployed, disability), else the profession. The patient's own studies are Education_access.
    arguments:
      status:
        labels:
          employed:
            definition: Has a job or a business, or is on parental leave from one.
          unemployed:
            definition: Has no job, or only a former job is mentioned.
          retired:
            definition: Has retired.
          on_disability:
            definition: Is on disability benefit or on medical leave.
          student:
            definition: Someone other than the patient is in higher education or training.
          homemaker:
            definition: Is called a homemaker, a housewife or a stay-at-home parent.
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
      occupation:
        definition: The job or the field of work (welder, in retail).
  Living_arrangement:
    definition: Where and with whom the patient lives. The trigger is the verb (lives, resides, staying) if there is one, else the heading or the most telling words (Housing, homeless, foster care). Being married, having children, a list of relatives and feeling safe at home do not count.
    arguments:
      status:
        labels:
          current:
            definition: Holds now, or held just before this admission.
          past:
            definition: No longer holds.
            marks:
              - past
          future:
            definition: Is planned.
            marks:
              - future
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
      household:
        definition: Who shares the home. A parent outranks other relatives.
        labels:
          alone:
            definition: Nobody.
          with_both_parents:
            definition: Both parents, or the "family" of a child.
          with_single_parent:
            definition: One parent, with or without a step-parent.
          with_partner:
            definition: A spouse or partner, with or without children.
          with_other_relatives:
            definition: Other relatives, or the "family" of an adult.
          with_foster:
            definition: A foster family.
          with_others:
            definition: Friends, roommates or other unrelated people.
      residence:
        definition: The kind of dwelling, only if the note names it. Living with someone does not imply one.
        labels:
          home:
            definition: A house, apartment or other private home.
          institution:
            definition: A nursing home, assisted living, group home, dormitory, orphanage or prison.
          homeless:
            definition: The street, a car or a shelter.
          unstable:
            definition: Housing that is temporary or at risk, such as couch surfing, a motel or a coming eviction.
      duration:
        definition: For how long (for 20 years, since age 16).
      history:
        definition: When it ended or last happened (in 2015, 3 years ago).
  Education_access:
    definition: The patient's present schooling. The trigger is the grade or year if there is one, else the school word. Day care, an adult's finished education and other people's schooling do not count.
    arguments:
      status:
        labels:
          'yes':
            definition: Attends school or college, is taught at home, or is about to start.
          'no':
            definition: Has dropped out, was expelled or is not enrolled.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Food_insecurity:
    definition: The household's difficulty in affording food, or its use of food aid (food stamps, SNAP, WIC, a food bank). Diet and appetite do not count.
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
      kind:
        since: 2
        labels:
          shortage:
            definition: Going short, worrying that food will run out, or depending on charity for it.
          aid:
            definition: Only the use of food aid is mentioned.
        cue: false
  Housing_insecurity:
    definition: Having no home, or being at risk of losing it. Where the note also says where the patient stays, that is a Living_arrangement too. "Stable housing" is a denial. Repairs and pests do not count.
    since: 2
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
      kind:
        definition: Left out where the note speaks of housing needs in general.
        labels:
          homeless:
            definition: The street, a car, a tent or a shelter.
          unstable:
            definition: Rent or mortgage arrears, eviction, fear of losing the home, couch surfing or a motel.
        cue: false
  Transportation_need:
    definition: Lacking a way to get to care, work or the shops. "Has reliable transportation" is a denial. How the patient arrived, and taking the bus or getting a lift with no trouble, do not count.
    since: 2
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Utilities_need:
    definition: Electricity, gas, heating or water that is cut off, is threatened or cannot be paid for.
    since: 2
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Financial_strain:
    definition: Money trouble, debt, or being unable to pay for basics, medicines or care. Trouble with rent, food, utilities or fares alone is only that need. Being uninsured, out of work or on benefits does not count.
    since: 2
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Safety_concern:
    definition: Being hurt, threatened, controlled or exploited by a partner, a relative or someone else who is close, or feeling unsafe at home. "Feels safe at home" is a denial. Abuse that is named is a Prior_trauma too, and an adult's childhood abuse is only that. Falls and self-harm do not count.
    since: 2
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Social_isolation:
    definition: Loneliness, or having hardly anyone to see or turn to. "Good social support" is a denial. Living alone or being widowed does not count by itself, nor does isolation for an infection.
    since: 2
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Mental_health:
    definition: A mental health problem, such as depression, anxiety, PTSD, self-harm or thoughts of suicide. Each problem named is its own event and trigger. Everyday stress and a passing mood do not count.
    arguments:
      status:
        labels:
          current:
            definition: Is present, or is in the history with no sign of having ended.
          past:
            definition: Has ended.
            marks:
              - past
          none:
            definition: Is denied.
            marks:
              - negated
        required: true
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Prior_trauma:
    definition: Abuse, violence, a bereavement or the parents' separation. Each kind named is its own event. Injuries from accidents, and an adult's own divorce or widowed status, do not count.
    arguments:
      status:
        labels:
          'yes':
            definition: It happened, or is suspected.
          'no':
            definition: It is denied.
            marks:
              - negated
        required: true
      kind:
        labels:
          divorce_separation:
            definition: The parents have parted, or one is absent.
          loss:
            definition: Someone close has died.
          psychological:
            definition: Emotional abuse, neglect, bullying, or trauma of no stated kind.
          physical:
            definition: Physical abuse or assault.
          domestic_violence:
            definition: Violence between partners or caregivers, suffered or witnessed.
          sexual:
            definition: Sexual abuse or assault.
        required: true
        cue: false
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
  Adoption:
    definition: The patient was adopted. Foster care does not count.
    arguments:
      experiencer:
        definition: Who the event is about.
        labels:
          patient:
            definition: The patient.
          caregiver:
            definition: A parent of the patient, or someone who is bringing the patient up.
            marks:
              - other_person
          other:
            definition: Anyone else, such as a partner, sibling or child.
            marks:
              - other_person
        default: patient
examples:
  - '{Retired|Employment#1 status=retired} {bus driver|occupation#1} who {lives|Living_arrangement#2 status=current} {alone|household=alone#2}. He {gave up|status=past#3} {smoking|Tobacco#3 form=smoked} {in 2011|history#3}. {Drinks|Alcohol#4 status=current} {two|amount#4} {beers|substance#4} {a night|frequency#4}.'
  - Married, two grown sons. She {denies|status=none#1,2,3} {tobacco|Tobacco#1}, {alcohol|Alcohol#2} or {{recreational|substance#3} drug use|Drug#3}. She {works|Employment#4 status=employed} {as a florist|occupation#4}.
  - Allergic to sulfa drugs. Skin cleaned with an alcohol swab. Her father died of a stroke at 80. Advised to drink more water.
  - "{Smoking status|Tobacco#1 form=smoked}: {Never|status=never#1}\nAlcohol use: Not on file\n{Drug use|Drug#2}: {Yes|status=current#2}, {cannabis|substance#2} {twice a week|frequency#2}\n{Food insecurity|Food_insecurity#3 kind=shortage}: {No|status=none#3}\nWorried about {losing your home|Housing_insecurity#4 kind=unstable}? {Yes|status=current#4}"
  - '{Adopted|Adoption#1} at two, now in {4th grade|Education_access#2 status=yes}. {Lives|Living_arrangement#3 status=current} {with mom|household=with_single_parent#3} in an {apartment|residence=home#3} since the {divorce|Prior_trauma#4 status=yes kind=divorce_separation}. {Mom|experiencer=caregiver#5,6} has {depression|Mental_health#5 status=current} and {smokes|Tobacco#6 status=current form=smoked} outside.'
  - "{Staying|Living_arrangement#1 status=current} {on a friend's {couch|Housing_insecurity#4 status=current kind=unstable}|residence=unstable#1}. {No|status=none#2} {EtOH|Alcohol#2}. {Used to|status=past#3} {inject|method#3} {heroin|Drug#3 substance#3}, last {6 years ago|history#3}."
  - Missed two visits because she had {no ride|Transportation_need#1 status=current}. {Cannot afford|Financial_strain#2 status=current} her inhaler. {Feels safe|Safety_concern#3 status=none} at home.
category: social-history
codes:
  Tobacco:
    - when:
        status:
          - current
        form:
          - smoked
      code:
        - system: loinc
          code: 72166-2
          name: Tobacco smoking status
      value:
        - system: snomed
          code: '77176002'
          name: Smoker
    - when:
        status:
          - past
        form:
          - smoked
      code:
        - system: loinc
          code: 72166-2
          name: Tobacco smoking status
      value:
        - system: snomed
          code: '8517006'
          name: Former smoker
    - when:
        status:
          - current
        form:
          - smokeless
      code:
        - system: icd10cm
          code: Z72.0
          name: Tobacco use
    - when:
        status:
          - current
        form:
          - ''
      says:
        - smok*
        - smkr
        - exsmok*
        - cig
        - cigs
        - cigar*
        - pipe
        - pack*
        - pk*
        - ppd
      unless:
        - smokeless
        - chew*
        - dip*
        - snuff
        - snus
        - vap*
        - e-cig*
        - ecig*
        - electronic
        - juul*
        - patch*
        - gum
        - pouch*
        - second*
        - passive*
        - expos*
      code:
        - system: loinc
          code: 72166-2
          name: Tobacco smoking status
      value:
        - system: snomed
          code: '77176002'
          name: Smoker
    - when:
        status:
          - past
        form:
          - ''
      says:
        - smok*
        - smkr
        - exsmok*
        - cig
        - cigs
        - cigar*
        - pipe
        - pack*
        - pk*
        - ppd
      unless:
        - smokeless
        - chew*
        - dip*
        - snuff
        - snus
        - vap*
        - e-cig*
        - ecig*
        - electronic
        - juul*
        - patch*
        - gum
        - pouch*
        - second*
        - passive*
        - expos*
      code:
        - system: loinc
          code: 72166-2
          name: Tobacco smoking status
      value:
        - system: snomed
          code: '8517006'
          name: Former smoker
    - when:
        status:
          - never
        form:
          - smoked
          - ''
      says:
        - smok*
        - nonsmok*
        - tobacco
        - tob
        - cigarette*
      unless:
        - smokeless
        - chew*
        - dip*
        - snuff
        - snus
        - vap*
        - e-cig*
        - ecig*
        - electronic
        - juul*
        - patch*
        - gum
        - pouch*
        - second*
        - passive*
        - expos*
        - cigar
        - cigars
        - pipe
        - hookah
      code:
        - system: loinc
          code: 72166-2
          name: Tobacco smoking status
      value:
        - system: snomed
          code: '266919005'
          name: Never smoked
    - when:
        status:
          - current
        form:
          - ''
      says:
        - tobacco
        - tob
        - snuff
        - snus
      unless:
        - vap*
        - e-cig*
        - ecig*
        - electronic
        - second*
        - passive*
        - expos*
      code:
        - system: icd10cm
          code: Z72.0
          name: Tobacco use
  Employment:
    - when:
        status:
          - unemployed
      code:
        - system: loinc
          code: 67875-5
          name: Current employment
      value:
        - system: snomed
          code: '73438004'
          name: Unemployed
        - system: loinc
          code: LA17956-6
      domain: employment-status
  Living_arrangement:
    - when:
        residence:
          - homeless
      code:
        - system: snomed
          code: '32911000'
          name: Homeless
        - system: icd10cm
          code: Z59.00
      domain: homelessness
    - when:
        residence:
          - unstable
      code:
        - system: icd10cm
          code: Z59.819
          name: Housing instability
      domain: housing-instability
  Housing_insecurity:
    - when:
        kind:
          - homeless
      code:
        - system: snomed
          code: '32911000'
          name: Homeless
        - system: icd10cm
          code: Z59.00
      domain: homelessness
    - code:
        - system: icd10cm
          code: Z59.819
          name: Housing instability
      domain: housing-instability
  Food_insecurity:
    - when:
        kind:
          - shortage
      code:
        - system: snomed
          code: '733423003'
          name: Food insecurity
        - system: icd10cm
          code: Z59.41
      domain: food-insecurity
    - when:
        kind:
          - ''
      unless:
        - snap
        - wic
        - ebt
        - stamps
        - pantry
        - pantries
        - bank
        - calfresh
        - meals on wheels
        - assistance
      code:
        - system: snomed
          code: '733423003'
          name: Food insecurity
        - system: icd10cm
          code: Z59.41
      domain: food-insecurity
  Transportation_need:
    - code:
        - system: icd10cm
          code: Z59.82
          name: Transportation insecurity
      domain: transportation-insecurity
  Utilities_need:
    - unless:
        - was shut
        - were shut
        - been shut
        - got shut
        - is shut
        - was cut
        - been cut
        - got cut
        - disconnected
        - was turned off
        - been turned off
        - no heat*
        - no electric*
        - no power
        - no running
        - no water
        - no gas
        - without
      code:
        - system: icd10cm
          code: Z59.861
          name: Difficulty paying for utilities
      domain: financial-insecurity
    - unless:
        - threat*
        - notice
        - warn*
        - will
        - may
        - might
        - about to
        - worr*
        - afraid
      code:
        - system: icd10cm
          code: Z59.12
          name: Inadequate housing utilities
      domain: inadequate-housing
    - code:
        - system: icd10cm
          code: Z59.861
          name: Difficulty paying for utilities
      domain: financial-insecurity
  Financial_strain:
    - code:
        - system: icd10cm
          code: Z59.869
          name: Financial insecurity
      domain: financial-insecurity
  Social_isolation:
    - code:
        - system: snomed
          code: '422650009'
          name: Social isolation
        - system: icd10cm
          code: Z60.4
      domain: social-connection
variables:
  smoking:
    definition: Smoked tobacco only.
    from:
      - type: Tobacco
    only: smoked
    words:
      units:
        pack: 1.0
        packs: 1.0
        pk: 1.0
        pks: 1.0
        packet*: 1.0
        pkt*: 1.0
        carton*: 10.0
        cig: 0.05
        cigs: 0.05
        cigarette*: 0.05
        ciggies: 0.05
        roll-up*: 0.05
        rollies: 0.05
      daily:
        ppd: 1.0
        p.p.d: 1.0
        pkpd: 1.0
        cpd: 0.05
      unnamed_unit: 0.05
      total:
        - pack-year*
        - pack-yr*
        - packs-year*
        - pack/year*
        - pack/yr*
        - pk-year*
        - pk-yr*
        - pk/yr*
        - pck-yr*
        - pack-y
        - pk-y
        - py
        - pys
        - pyh
        - pyr
        - pyrs
        - p-yr*
        - p/y
        - p.y
        - ppy
        - year-pack*
        - pack* per year history
        - pack* a year history
        - pack* per year smoking
      starts:
        - start*
        - began
        - begun
        - beginning
        - onset
        - took up
        - picked up
        - picked it up
        - restart*
        - resum*
        - relaps*
        - 1st cig*
        - went back
        - cut down
        - cut back
        - reduced
        - decreased
        - increased
      stops:
        - quit*
        - stop
        - stopped
        - stopping
        - gave up
        - gave it up
        - gave them up
        - given up
        - giving up
        - ceased
        - cessation
        - discontinued
        - kicked
        - ended
        - end date
        - abstinent
        - abstained
        - smoke-free
        - tobacco-free
        - cigarette-free
        - nicotine-free
        - last cig*
        - last smok*
        - last use*
        - not smok*
        - n't smok*
        - hasn't smok*
        - haven't smok*
        - not had a cig*
        - hasn't had a cig*
        - not touched
        - hasn't touched
        - no cig*
        - no smoking
        - no tobacco
        - none since
        - not since
        - non-smoker
        - off cig*
        - last attempt to quit
        - d/c'd
        - remission
        - switched to vap*
        - switched from cig* to vap*
      former:
        - former
        - ex
        - ex-smoker
        - reformed
      others:
        - alcohol*
        - etoh
        - drink*
        - drank
        - beer*
        - wine
        - liquor
        - sober
        - sobriety
        - drug*
        - marijuana
        - cannabis
        - weed
        - cocaine
        - crack
        - heroin
        - meth
        - vap*
        - e-cig*
        - juul*
        - smokeless
        - chew*
        - snuff
        - dip
        - caffeine
        - coffee
        - job
        - work*
        - retired
        - passive
        - second-hand
        - six-pack
        - 6-pack
        - 12-pack
      people:
        - wife
        - husband
        - spouse
        - partner
        - boyfriend
        - girlfriend
        - mother
        - father
        - mom
        - mum
        - dad
        - parent*
        - brother*
        - sister*
        - sibling*
        - son
        - sons
        - daughter*
        - child
        - grand*
        - uncle
        - aunt
        - friend*
        - roommate*
        - family history
        - family hx
        - fhx
        - fh
        - uspstf
        - guideline*
        - criteria
      general:
        - adults
        - people
        - individuals
        - a person
        - anyone
        - those who
        - those with
        - patients who
        - patients with
  pack_years:
    definition: The latest stated total, or else packs a day times years, up to the quit year or the latest note that shows smoking. A pack is 20 cigarettes.
    from:
      - type: smoking
    gives: total
  quit_year:
    definition: The year in which smoking stopped. A current smoker has none.
    from:
      - type: smoking
    gives: end_year
    argument: history
  housing_need:
    definition: Having no home, or being at risk of losing it. "Stable housing" is a denial.
    from:
      - type: Housing_insecurity
      - when:
          residence:
            - homeless
            - unstable
        type: Living_arrangement
    by:
      - kind
      - residence
    rename:
      current: 'yes'
      none: 'no'
    suggest:
      - says:
          - street*
          - car
          - van
          - truck
          - vehicle
          - tent
          - encampment
          - outside
          - outdoors
          - unsheltered
          - rough
          - bridge
          - abandoned
          - park
          - woods
          - Z59.02
        unless:
          - shelter
          - shelters
          - street drug*
          - outside hospital
          - outside record*
          - outside facility
          - hit by
          - struck by
          - accident
          - crash
        kind: homeless
        code:
          system: icd10cm
          code: Z59.02
          name: Unsheltered homelessness
      - says:
          - shelter
          - shelters
          - sheltered
          - mission
          - hostel
          - transitional
          - motel
          - Z59.01
        unless:
          - street*
          - car
          - tent
          - referr*
          - list
          - refus*
          - declin*
        kind: homeless
        code:
          system: icd10cm
          code: Z59.01
          name: Sheltered homelessness
      - kind: homeless
        code:
          system: icd10cm
          code: Z59.00
          name: Homelessness
      - kind: unstable
        code:
          system: icd10cm
          code: Z59.819
          name: Housing instability
  food_need:
    definition: Going short of food. Having food aid is not enough.
    from:
      - type: Food_insecurity
    only: shortage
    rename:
      current: 'yes'
      none: 'no'
    suggest:
      - code:
          system: icd10cm
          code: Z59.41
          name: Food insecurity
  transportation_need:
    from:
      - type: Transportation_need
    rename:
      current: 'yes'
      none: 'no'
    suggest:
      - code:
          system: icd10cm
          code: Z59.82
          name: Transportation insecurity
  utilities_need:
    from:
      - type: Utilities_need
    rename:
      current: 'yes'
      none: 'no'
    suggest:
      - says:
          - was shut
          - were shut
          - been shut
          - got shut
          - is shut
          - was cut
          - been cut
          - got cut
          - disconnected
          - was turned off
          - been turned off
          - no heat*
          - no electric*
          - no power
          - no running
          - no water
          - no gas
          - without
        unless:
          - threat*
          - notice
          - warn*
          - will
          - may
          - might
          - about to
          - worr*
          - afraid
        code:
          system: icd10cm
          code: Z59.12
          name: Inadequate housing utilities
      - code:
          system: icd10cm
          code: Z59.861
          name: Difficulty paying for utilities
  financial_need:
    from:
      - type: Financial_strain
    rename:
      current: 'yes'
      none: 'no'
    suggest:
      - code:
          system: icd10cm
          code: Z59.869
          name: Financial insecurity
  safety_need:
    from:
      - type: Safety_concern
    rename:
      current: 'yes'
      none: 'no'
  isolation_need:
    from:
      - type: Social_isolation
    rename:
      current: 'yes'
      none: 'no'
    suggest:
      - says:
          - support
        unless:
          - isolat*
          - lonel*
        code:
          system: icd10cm
          code: Z60.8
          name: Inadequate social support
      - code:
          system: icd10cm
          code: Z60.4
          name: Social isolation
  Tobacco:
    by:
      - form
    kinds:
      smoked:
        - smok*
        - non-smok*
        - ex-smok*
        - smkr
        - cig
        - cigs
        - cigar*
        - pipe
        - hookah
        - pack
        - packs
        - pack-year*
        - pk*
        - ppd
        - cpd
      vaped:
        - vap*
        - e-cig*
        - electronic cig*
        - juul*
        - smok* e-cig*
        - smok* a vape
      smokeless:
        - smokeless
        - smokeless tobacco
        - chew*
        - chew* tobacco
        - dip
        - dips
        - dipp*
        - dip* tobacco
        - oral tobacco
        - snuff
        - snus
        - pouch*
        - zyn
      any:
        - tobacco
        - tob
        - nicotine
    usual: smoked
    firm:
      - when:
          status:
            - current
        says:
          - again
          - relaps*
          - resum*
          - restart*
          - still
          - continues
          - back to
          - back on
          - back up
          - now
      - when:
          status:
            - past
        says:
          - quit
          - stopped
          - gave up
          - given up
          - sober
          - clean
          - abstinent
          - remission
          - not touched
          - not smoked
          - none since
          - not since
          - last drink
          - last use*
          - last cig*
          - smoke-free
          - no longer
          - no alcohol since
          - no drinks since
          - no drugs since
          - no tobacco since
          - no cig* since
        unless:
          - tried
          - tries
          - trying
          - attempt*
          - plan*
          - want*
          - hop*
          - ready
          - advised
    weak:
      - when:
          status:
            - current
        says:
          - disorder
          - dependence
          - abuse
          - history of
          - hx of
          - h/o
          - smoked
          - drank
          - used
          - pack-year*
          - pk-yr*
          - py
          - packs/day
          - started
          - start date
          - began
        unless:
          - smokes
          - drinks
          - uses
          - current
          - currently
          - active*
          - every day
          - some days
          - counsel*
          - advised
          - today
          - yesterday
          - last night
          - morning
          - days ago
          - week*
          - month*
          - recent*
          - withdrawal
          - intoxicat*
          - detox*
          - overdos*
          - present illness
      - when:
          status:
            - current
        unless:
          - smokes
          - drinks
          - uses
          - current
          - currently
          - active*
          - every day
          - some days
          - counsel*
          - advised
          - today
          - yesterday
          - last night
          - morning
          - days ago
          - week*
          - month*
          - recent*
          - withdrawal
          - intoxicat*
          - detox*
          - overdos*
          - present illness
        under:
          - problem list
          - 'problems:'
          - active problem*
          - chronic problem*
          - medical problem*
          - pmh*
          - medical history
      - when:
          status:
            - none
        says:
          - cigar
          - cigars
          - pipe
          - pipes
          - hookah
        unless:
          - cigarette*
          - cig
          - cigs
          - any
          - anything
  Alcohol:
    kinds:
      misuse:
        - alcohol* abuse
        - etoh abuse
        - alcohol* misuse
        - alcohol withdrawal
        - binge*
        - binge drink*
        - heavy drink*
        - heavy alcohol
        - excess* drink*
        - excess* alcohol
        - problem drink*
        - drink* problem*
      spirits:
        - liquor
        - spirits
      any:
        - alcohol*
        - etoh
        - drink*
    firm:
      - when:
          status:
            - current
        says:
          - again
          - relaps*
          - resum*
          - restart*
          - still
          - continues
          - back to
          - back on
          - back up
          - now
      - when:
          status:
            - past
        says:
          - quit
          - stopped
          - gave up
          - given up
          - sober
          - clean
          - abstinent
          - remission
          - not touched
          - not smoked
          - none since
          - not since
          - last drink
          - last use*
          - last cig*
          - smoke-free
          - no longer
          - no alcohol since
          - no drinks since
          - no drugs since
          - no tobacco since
          - no cig* since
        unless:
          - tried
          - tries
          - trying
          - attempt*
          - plan*
          - want*
          - hop*
          - ready
          - advised
    weak:
      - when:
          status:
            - current
        says:
          - disorder
          - dependence
          - abuse
          - history of
          - hx of
          - h/o
          - smoked
          - drank
          - used
          - pack-year*
          - pk-yr*
          - py
          - packs/day
          - started
          - start date
          - began
        unless:
          - smokes
          - drinks
          - uses
          - current
          - currently
          - active*
          - every day
          - some days
          - counsel*
          - advised
          - today
          - yesterday
          - last night
          - morning
          - days ago
          - week*
          - month*
          - recent*
          - withdrawal
          - intoxicat*
          - detox*
          - overdos*
          - present illness
      - when:
          status:
            - current
        unless:
          - smokes
          - drinks
          - uses
          - current
          - currently
          - active*
          - every day
          - some days
          - counsel*
          - advised
          - today
          - yesterday
          - last night
          - morning
          - days ago
          - week*
          - month*
          - recent*
          - withdrawal
          - intoxicat*
          - detox*
          - overdos*
          - present illness
        under:
          - problem list
          - 'problems:'
          - active problem*
          - chronic problem*
          - medical problem*
          - pmh*
          - medical history
  Drug:
    kinds:
      cannabis:
        - marijuana
        - cannabis
        - thc
        - mj
        - weed
        - pot
        - edible*
        - hash*
        - joint*
        - gummies
      opioid:
        - heroin
        - fentanyl
        - opioid*
        - opiate*
        - oud
        - oxy*
        - percocet*
        - narcotic*
        - pain pills
        - opioid drug*
      cocaine:
        - cocaine
        - crack
        - coke
      amphetamine:
        - meth
        - methamphetamine*
        - amphetamine*
        - speed
        - adderall
      sedative:
        - benzo*
        - xanax
        - sedative*
        - barbiturate*
        - ghb
      hallucinogen:
        - lsd
        - acid
        - mushroom*
        - psilocybin
        - hallucinogen*
        - pcp
        - ketamine
        - mdma
        - ecstasy
        - molly
      inhalant:
        - inhalant*
        - huff*
        - nitrous
      kratom:
        - kratom
      synthetic:
        - k2
        - spice
        - bath salts
        - synthetic drug*
      prescription:
        - prescription
        - prescription drug*
      injected:
        - iv
        - i.v
        - ivdu
        - ivda
        - idu
        - intravenous*
        - inject*
        - needle*
        - iv drug*
        - i.v. drug*
        - intravenous drug*
        - inject* drug*
        - iv substance*
        - iv illicit drug*
      any:
        - drug*
        - substance*
        - illicit*
        - recreational
    firm:
      - when:
          status:
            - current
        says:
          - again
          - relaps*
          - resum*
          - restart*
          - still
          - continues
          - back to
          - back on
          - back up
          - now
      - when:
          status:
            - past
        says:
          - quit
          - stopped
          - gave up
          - given up
          - sober
          - clean
          - abstinent
          - remission
          - not touched
          - not smoked
          - none since
          - not since
          - last drink
          - last use*
          - last cig*
          - smoke-free
          - no longer
          - no alcohol since
          - no drinks since
          - no drugs since
          - no tobacco since
          - no cig* since
        unless:
          - tried
          - tries
          - trying
          - attempt*
          - plan*
          - want*
          - hop*
          - ready
          - advised
    weak:
      - when:
          status:
            - current
        says:
          - disorder
          - dependence
          - abuse
          - history of
          - hx of
          - h/o
          - smoked
          - drank
          - used
          - pack-year*
          - pk-yr*
          - py
          - packs/day
          - started
          - start date
          - began
        unless:
          - smokes
          - drinks
          - uses
          - current
          - currently
          - active*
          - every day
          - some days
          - counsel*
          - advised
          - today
          - yesterday
          - last night
          - morning
          - days ago
          - week*
          - month*
          - recent*
          - withdrawal
          - intoxicat*
          - detox*
          - overdos*
          - present illness
      - when:
          status:
            - current
        unless:
          - smokes
          - drinks
          - uses
          - current
          - currently
          - active*
          - every day
          - some days
          - counsel*
          - advised
          - today
          - yesterday
          - last night
          - morning
          - days ago
          - week*
          - month*
          - recent*
          - withdrawal
          - intoxicat*
          - detox*
          - overdos*
          - present illness
        under:
          - problem list
          - 'problems:'
          - active problem*
          - chronic problem*
          - medical problem*
          - pmh*
          - medical history
  Employment:
    weak:
      - when:
          status:
            - employed
            - unemployed
        says:
          - worked
          - former*
          - previous*
          - used to
          - was a
          - was an
          - occupation
          - profession
          - by trade
        unless:
          - now
          - currently
          - works
          - unemployed
          - laid off
          - not working
    order:
      - on_disability
      - employed
      - retired
      - student
      - homemaker
      - unemployed
    outlasts:
      on_disability:
        - unemployed
      retired:
        - unemployed
      homemaker:
        - unemployed
    suggest:
      - when:
          status:
            - unemployed
        says:
          - unemploy*
          - jobless
          - laid off
          - fired
          - let go
          - lost
          - out of work
          - no job
          - between jobs
          - looking for
          - not working
          - not employed
          - not currently
          - redundant
        code:
          system: icd10cm
          code: Z56.0
          name: Unemployment
  Living_arrangement:
    by:
      - residence
    kinds:
      homeless: []
      unstable: []
    exclusive: true
    ended_by:
      - when:
          residence:
            - home
            - institution
        type: Living_arrangement
    weak:
      - when:
          residence:
            - homeless
        under:
          - problem list
          - 'problems:'
          - active problem*
          - chronic problem*
          - medical problem*
          - pmh*
          - medical history
    outlasts:
      current:
        - past
    suggest:
      - when:
          household:
            - alone
        says:
          - struggl*
          - difficult*
          - unable
          - cannot
          - unsafe
          - no help
          - no one
          - nobody
          - no support
        unless:
          - no difficult*
          - without difficult*
          - without any difficult*
          - denies
          - not struggl*
          - breath*
          - swallow*
          - sleeping
        code:
          system: icd10cm
          code: Z60.2
          name: Problems related to living alone
      - when:
          household:
            - with_foster
        code:
          system: icd10cm
          code: Z62.21
          name: Child in welfare custody
  Housing_insecurity:
    by:
      - kind
    kinds:
      homeless:
        - homeless*
        - unhoused
        - undomiciled
        - shelter
      unstable:
        - evict*
        - rent
        - mortgage
        - couch*
        - motel
    usual: unstable
    exclusive: true
    ended_by:
      - when:
          residence:
            - home
        unless:
          - friend*
          - couch
          - sofa
          - temporar*
          - for now
          - staying
        type: Living_arrangement
        spares:
          - rent
          - mortgage
          - evict*
          - foreclos*
          - landlord
          - lose
          - losing
          - pay
          - afford
          - arrears
      - when:
          residence:
            - home
        says:
          - moved
          - new
          - own
          - rehoused
          - housed
          - secured
          - permanent
          - stable
          - subsidi*
        unless:
          - friend*
          - couch
          - sofa
          - temporar*
          - for now
          - staying
        type: Living_arrangement
      - when:
          residence:
            - institution
        says:
          - long-term
          - permanent*
          - assisted living
        type: Living_arrangement
    firm:
      - when:
          status:
            - past
        says:
          - housed
          - rehoused
          - no longer
          - resolved
    weak:
      - when:
          status:
            - current
        under:
          - problem list
          - 'problems:'
          - active problem*
          - chronic problem*
          - medical problem*
          - pmh*
          - medical history
  Food_insecurity:
    by:
      - kind
    kinds:
      shortage:
        - insecur*
        - afford*
        - hungry
        - hunger
        - skip*
        - run* out
        - ran out
        - enough
        - short
        - relies
        - rely*
        - depend*
      aid:
        - snap
        - wic
        - ebt
        - stamps
        - pantry
        - pantries
        - bank
        - calfresh
        - meals on wheels
        - assistance
    usual: shortage
  Mental_health:
    kinds:
      depression:
        - depress*
        - mdd
      anxiety:
        - anxi*
        - gad
        - panic
      ptsd:
        - ptsd
        - post-traumatic
      bipolar:
        - bipolar
        - mania
        - manic
      psychosis:
        - schizo*
        - psychosis
        - psychotic
        - hallucinat*
        - avh
      self_harm:
        - suicid*
        - si
        - self-harm*
        - self-injur*
        - cutting
      harm_to_others:
        - homicid*
        - hi
  Prior_trauma:
    outlasts:
      'yes':
        - 'no'
    suggest:
      - when:
          kind:
            - loss
        says:
          - grief
          - griev*
          - bereave*
          - mourn*
          - recent*
        unless:
          - friend*
          - dog
          - cat
          - pet
        code:
          system: icd10cm
          code: Z63.4
          name: Death of family member
      - when:
          kind:
            - divorce_separation
        says:
          - divorc*
          - separat*
        unless:
          - when he was
          - when she was
          - as a child
          - childhood
          - growing up
          - years ago
        code:
          system: icd10cm
          code: Z63.5
          name: Disruption of family by separation and divorce
