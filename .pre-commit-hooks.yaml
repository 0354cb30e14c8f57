- id: conll-eval-validate
  name: conll-eval validate
  description: Reject ill-formed sequences of entity tags, such as I-PER after O in IOB2.
  entry: conll-eval validate
  language: python
  files: '\.(conll|bio|iob2?|iobes|bioes|bilou)$'
