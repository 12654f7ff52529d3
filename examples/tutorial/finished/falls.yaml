# The tutorial's guideline, as it might stand once its draft has been read and given examples.
version: 1
name: falls
description: Which patients fall, how badly they are hurt, and what they use to get about.

rules:
  - Mark only what the note says about the patient, not about a relative or a neighbour.
  - Keep each span short, and leave words such as "a", "her" and "his" out of a trigger.

events:
  Fall:
    definition: >-
      The patient comes to rest on the ground without meaning to, or almost does. The trigger is the word
      for it. A risk or fear of falling, falling asleep and a falling blood pressure do not count.
    arguments:
      status:
        required: true
        cue: false
        labels:
          occurred: The patient fell, however long ago.
          near_miss: The patient lost balance but did not reach the ground.
          denied: {definition: The note says that there has been no fall., marks: negated}
      injury:
        definition: The harm that was done, if the note says.
        labels:
          unhurt: The note says that the patient came to no harm.
          minor: Bruises, grazes, cuts and sprains.
          major: A fracture, a dislocation, or bleeding inside the head.
      place: Where it happened, with the preposition.
      time: When it happened, or the period that a denial covers.

  Aid:
    definition: >-
      A device that helps the patient to walk or get about. The trigger is its name. Hearing aids, glasses
      and rails on a wall do not count.
    arguments:
      status:
        required: true
        cue: false
        labels:
          current: In use now, even if only sometimes.
          not_used: {definition: "Not used, or given up.", marks: negated}
          advised: {definition: "Recommended or ordered, and not yet in use.", marks: future}

examples:
  - >-
    {Fell|Fall#1 status=occurred} {in the yard|place#1} {on Sunday|time#1} and {cut her chin|injury=minor#1}.
    Uses a {cane|Aid#2 status=current}; a {walker|Aid#3 status=advised} would be safer.
  - >-
    No {falls|Fall#1 status=denied} {since June|time#1}, when he {slipped|Fall#2 status=occurred} and
    {broke his wrist|injury=major#2}. Has given up the {crutches|Aid#3 status=not_used}.
  - >-
    {Stumbled|Fall status=near_miss} but kept her feet, {no harm done|injury=unhurt}. Her sister fell last year.
