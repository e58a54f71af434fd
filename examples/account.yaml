# Meets a sign-in wall and pauses for a person. The profile keeps the login, so a second run does not ask.
url: http://127.0.0.1:8081/account
goal: Read the loyalty points
profile: larder
steps:
  - read: { what: Loyalty points, into: points, as: number }
