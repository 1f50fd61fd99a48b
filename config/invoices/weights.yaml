threshold: 0.8
fields: {}
