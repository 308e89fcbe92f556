# One operation of an issue tracker, as Gitea and Forgejo serve it. examples/triage is generated
# from it, and has a tool of its owner's: src/tools/issues_by_label.ts.
openapi: 3.1.0
info:
  title: Tracker
  version: "1"
servers:
  - url: https://git.example.com/api/v1
paths:
  /repos/{owner}/{repo}/issues:
    get:
      operationId: issueListIssues
      summary: List a repository's issues
      parameters:
        - { name: owner, in: path, required: true, schema: { type: string } }
        - { name: repo, in: path, required: true, schema: { type: string } }
        - { name: state, in: query, schema: { enum: [open, closed, all] } }
        - { name: type, in: query, schema: { enum: [issues, pulls] } }
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
        - { name: limit, in: query, schema: { type: integer, maximum: 50 } }
      responses:
        200:
          description: One page, with a Link header to the next
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Issue" } }
components:
  schemas:
    Issue:
      required: [number, title, labels]
      properties:
        number: { type: integer }
        title: { type: string }
        body: { type: string }
        labels: { type: array, items: { $ref: "#/components/schemas/Label" } }
    Label:
      required: [name]
      properties:
        name: { type: string }
        color: { type: string }
