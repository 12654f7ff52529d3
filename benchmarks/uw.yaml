# The part of the UW social history scheme that compares with ours, in that corpus's spelling.
version: 1
name: uw
description: Substance use with its status, and the triggers of work and living situation.

events:
  Tobacco: &substance
    arguments:
      status:
        required: true
        brat: {role: State, attribute: Value}
        labels: {none: "", current: "", past: "", future: "", unknown: ""}
  Alcohol: *substance
  Drug: *substance
  Occupation: ""
  LivingSituation: ""

mappings:
  sdoh-n2c2:
    - from: [Tobacco, Alcohol, Drug]
    - {from: Employment, to: Occupation}
    - {from: LivingStatus, to: LivingSituation}
  sdoh:
    - from: [Tobacco, Alcohol, Drug]
      when: {experiencer: patient}
      labels:
        status: {none: status=never}
    - {from: Employment, to: Occupation, when: {experiencer: patient}}
    - {from: Living_arrangement, to: LivingSituation, when: {experiencer: patient}}
