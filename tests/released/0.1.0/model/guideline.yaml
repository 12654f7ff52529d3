name: falls
events:
  Fall:
    arguments:
      status:
        labels:
          'yes': {}
          'no': {}
        required: true
      place:
        definition: Where.
  Aid:
    entity: true
