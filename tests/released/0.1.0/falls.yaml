events:
  Fall:
    arguments:
      status: {required: true, labels: {"yes": "", "no": ""}}
      place: Where.
  Aid: {entity: true}
