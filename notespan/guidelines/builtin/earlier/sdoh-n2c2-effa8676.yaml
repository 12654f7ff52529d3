version: 1
name: sdoh-n2c2
description: >-
  A patient's substance use, employment and living situation, spelled as in the 2022 n2c2 task (SHAC).

rules:
  - Record only what is about the patient, including what the note denies.
  - Advice, an unanswered question, "unknown" and "not on file" state nothing.
  - On a form, the trigger is the question, and the answer is the cue. A section's title is no trigger.
  - One denial can cover a list. Each item of the list is its own event, and all share the cue.
  - A trigger carries one event of a type.
  - Where no other words show a status, the trigger is also the cue.

events:
  Tobacco:
    definition: >-
      Use of tobacco in any form. The trigger is the general word (tobacco use, smoking, smoker) if there is
      one, else the verb (smokes, chews), else the product (cigars).
    arguments: &substance
      status:
        required: true
        brat: &status_time {type: StatusTime, role: Status}
        labels:
          none: {definition: "Does not use it, or never has (denies, no, non-).", marks: negated}
          current: Uses it now, however seldom (admits, socially, rarely).
          past: {definition: "Used it and has stopped (quit, former, ex-, in the past).", marks: past}
      amount: How much (2 packs, a glass, heavy).
      frequency: How often (per day, on weekends, rarely).
      duration: &duration For how long (for 20 years).
      history: &history When it ended or last happened (in 2015, 3 years ago).
      method: How it is taken, other than by plain smoking or drinking (IV, snorts, chews).
      substance:
        definition: Which product or kind (cigars, wine, heroin, illicit).
        brat: {type: Type}

  Alcohol:
    definition: >-
      Drinking alcohol. The trigger is the general word (alcohol use, EtOH) if there is one, else the verb
      or the person (drinks, drinker), else the drink (beer). Coffee and soft drinks do not count.
    arguments: *substance

  Drug:
    definition: >-
      Use of cannabis or street drugs, or misuse of medicines. The trigger is the general word (drug use,
      substance abuse, IVDU) if there is one, else the first drug named. Medicines taken as prescribed, drug
      allergies and caffeine do not count.
    arguments: *substance

  Employment:
    definition: >-
      Having or lacking work, or studying. The trigger is the heading (Occupation) if there is one, else the
      word about work (works, retired, unemployed), else the profession.
    arguments:
      status:
        required: true
        brat: {type: StatusEmploy, role: Status}
        labels:
          employed: Has a job or a business.
          unemployed: Has no job, or only a former job is mentioned.
          retired: Has retired.
          on_disability: Is on disability benefit or on medical leave.
          student: Is at school or college.
          homemaker: Is called a homemaker, a housewife or a stay-at-home parent.
      duration: *duration
      history: *history
      occupation:
        definition: The job or the field of work (welder, in retail).
        brat: {type: Type}

  LivingStatus:
    definition: >-
      With whom the patient lives, or being homeless. The trigger is the verb (lives, resides) if there is
      one, else the most telling word (homeless). A place alone, or being married, does not count.
    arguments:
      status:
        required: true
        brat: *status_time
        labels:
          current: Holds now.
          past: {definition: No longer holds., marks: past}
          future: {definition: Is planned., marks: future}
      household:
        required: true
        brat: {type: TypeLiving, role: Type}
        labels:
          alone: Lives with nobody.
          with_family: Lives with a partner or relatives.
          with_others: Lives with friends or roommates, or in a shared facility.
          homeless: Lives on the street, in a car or in a shelter.
      duration: *duration
      history: *history

examples:
  - |-
    {Tobacco use|Tobacco#1}: {Never|status=none#1}
    Alcohol use: Not on file
    {Street drugs|Drug#2}: {Yes|status=current#2}, {cannabis|substance#2} {twice a week|frequency#2}
  - >-
    Social History: {Retired|Employment#1 status=retired} {bus driver|occupation#1} who {lives|LivingStatus#2
    status=current} {alone|household=alone#2}. He {gave up|status=past#3} {smoking|Tobacco#3}
    {in 2011|history#3}. {Drinks|Alcohol#4 status=current} {two|amount#4} {beers|substance#4}
    {a night|frequency#4}.
  - >-
    SOCIAL HISTORY: He {lives|LivingStatus#1 status=current} {with his wife|household=with_family#1} and
    enjoys fishing. They have a daughter in Denver.
  - >-
    SOCIAL HISTORY: Married, two grown sons. She {denies|status=none#1,2,3} {alcohol|Alcohol#1},
    {tobacco|Tobacco#2} or {recreational|substance#3} {drug|Drug#3} use. She {works|Employment#4 status=employed}
    {as a florist|occupation#4}.
  - >-
    ALLERGIES: Sulfa drugs. FAMILY HISTORY: His father smoked and died of a stroke.
  - >-
    SH: {Homeless|LivingStatus#1 status=current household=homeless} {since March|duration#1}.
    {Smokes|Tobacco#2 status=current} {half a pack|amount#2} {daily|frequency#2}. {No|status=none#3}
    {EtOH|Alcohol#3}. {Used to|status=past#4} {inject|method#4} {heroin|Drug#4 substance#4}.
  - >-
    HABITS: This gentleman {doesn't|status=none#1,2} {drink|Alcohol#1} or {smoke|Tobacco#2}, and walks
    a mile most days.
  - >-
    SOCIAL HISTORY: A widow and a lifelong {nonsmoker|Tobacco#1 status=none}, she {enjoys|status=current#2}
    {wine|Alcohol#2 substance#2} {on holidays|frequency#2}. She has {never|status=none#3} tried
    {illegal substances|Drug#3}.
  - >-
    SOCIAL HISTORY: {Unemployed|Employment#1 status=unemployed} {roofer|occupation#1}, divorced. He has a
    {remote|status=past#2} history of {alcohol abuse|Alcohol#2}.
  - >-
    SOCIAL HISTORY: {Negative|status=none#1,2} for {cigarettes|Tobacco#1} and {drug|Drug#2} abuse.
    {Occasional|status=current#3 frequency#3} {alcohol|Alcohol#3}.
  - >-
    SOCIAL HISTORY: The patient {resides|LivingStatus#1 status=current} {in a nursing home|household=with_others#1}.
    No pets. She does not drive.
  - >-
    SOCIAL HISTORY: An {ex-smoker|Tobacco#1 status=past} who {rarely|status=current#2 frequency#2}
    {drinks|Alcohol#2}. {No history of|status=none#3} {substance abuse|Drug#3}.
  - >-
    SOCIAL HISTORY: Noncontributory.
  - >-
    PERSONAL HISTORY: He {smoked|Tobacco#1} {for 12 years|duration#1} but {quit|status=past#1}
    {last spring|history#1}. He {denies|status=none#2} {ethanol|Alcohol#2}. {Marijuana|Drug#3 substance#3}
    {in the past|status=past#3}.

mappings:
  sdoh:
    - from: [Tobacco, Alcohol, Drug]
      when: {experiencer: patient}
      labels:
        status: {none: status=never}
    - from: Employment
      when: {experiencer: patient}
    - from: Education_access
      to: Employment
      when: {experiencer: patient}
      labels:
        status: {student: status=yes}
    - from: Living_arrangement
      to: LivingStatus
      when: {experiencer: patient}
      labels:
        household:
          homeless: residence=homeless
          alone: household=alone
          with_family:
            - household=with_both_parents
            - household=with_single_parent
            - household=with_partner
            - household=with_other_relatives
            - household=with_foster
          with_others: [household=with_others, residence=institution]

category: social-history
codes:
  Tobacco:  # Only smoking has a smoking status, and a mere denial has none.
    - when: {status: current}
      says: &smoking [smok*, smkr, exsmok*, cig, cigs, cigar*, pipe, pack*, pk*, ppd]
      unless: &not_smoking
              [smokeless, chew*, dip*, snuff, snus, vap*, e-cig*, ecig*, electronic, juul*, patch*, gum,
               pouch*, second*, passive*, expos*]
      code: &smoking_status loinc 72166-2 Tobacco smoking status
      value: snomed 77176002 Smoker
    - when: {status: past}
      says: *smoking
      unless: *not_smoking
      code: *smoking_status
      value: snomed 8517006 Former smoker
    - when: {status: current}
      says: [tobacco, tob, snuff, snus]
      unless: [vap*, e-cig*, ecig*, electronic, second*, passive*, expos*]
      code: icd10cm Z72.0 Tobacco use
  Employment:
    - when: {status: unemployed}
      code: loinc 67875-5 Current employment
      value: [snomed 73438004 Unemployed, loinc LA17956-6]
      domain: employment-status
  LivingStatus:
    - when: {household: homeless}
      code: [snomed 32911000 Homeless, icd10cm Z59.00]
      domain: homelessness
