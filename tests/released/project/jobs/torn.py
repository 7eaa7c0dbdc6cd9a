def torn(:
    pass
