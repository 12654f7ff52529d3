# Vague on purpose: a starting point for `notespan optimize`, in the UW social history corpus's spelling.
version: 1
name: uw-weak

events:
  Tobacco:
    definition: A habit.
    arguments:
      status:
        required: true
        brat: {role: State, attribute: Value}
        labels:
          none: Negative.
          current: Positive.
          past: Other.

examples:
  - "Lives alone. {Still|status=current} uses a {pipe|Tobacco}."
