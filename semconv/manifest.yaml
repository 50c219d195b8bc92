name: spanwatch
description: The attributes, events, spans and metrics that spanwatch writes, and the attributes that it reads besides the GenAI conventions.
schema_url: https://spanwatch.invalid/schemas/0.1.0
