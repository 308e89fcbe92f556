# A small lending library. examples/library is generated from it.
openapi: 3.1.0
info:
  title: Library
  version: 1.2.0
servers:
  - url: https://library.example.com/v1
security:
  - memberKey: []
paths:
  /books:
    get:
      operationId: listBooks
      tags: [books]
      summary: List books
      description: The newest come first.
      parameters:
        - name: author
          in: query
          description: Part of an author's name
          schema: { type: string }
        - name: genres
          in: query
          explode: false
          schema: { type: array, items: { $ref: "#/components/schemas/Genre" } }
        - name: page
          in: query
          schema: { type: integer, minimum: 1, default: 1 }
      responses:
        200: { description: "One page, with a Link header to the next" }
    post:
      operationId: addBook
      tags: [books]
      summary: Add a book
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Book"
                - required: [title, author]
      responses:
        201: { description: The new book }
  /books/{bookId}:
    parameters:
      - $ref: "#/components/parameters/bookId"
    get:
      operationId: getBook
      tags: [books]
      summary: Get a book
      description: Includes whether it is **on loan**, and until when.
      responses:
        200: { description: The book }
    patch:
      operationId: updateBook
      tags: [books]
      summary: Update a book
      description: Fields that are left out stay as they are.
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: { $ref: "#/components/schemas/Book" }
      responses:
        200: { description: The book }
    delete:
      operationId: removeBook
      tags: [books]
      summary: Remove a book
      description: A book on loan cannot be removed.
      responses:
        204: { description: It is gone }
  /books/{bookId}/loans:
    post:
      operationId: borrowBook
      tags: [loans]
      summary: Borrow a book
      parameters:
        - $ref: "#/components/parameters/bookId"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                until:
                  type: string
                  format: date
                  description: Three weeks from today, unless you name an earlier day
      responses:
        201: { description: The loan }
components:
  securitySchemes:
    memberKey: { type: apiKey, in: header, name: X-Member-Key }
  parameters:
    bookId:
      name: bookId
      in: path
      required: true
      schema: { type: integer }
  schemas:
    Genre:
      enum: [fiction, history, science]
    Book:
      type: object
      properties:
        id: { type: integer, readOnly: true }
        title: { type: string, minLength: 1, maxLength: 200 }
        author: { type: string, minLength: 1 }
        genre: { $ref: "#/components/schemas/Genre" }
        shelf:
          type: [string, "null"]
          description: Null while the book is in storage
